//! Adding and deleting comments.

use std::collections::BTreeSet;

use foldback_model::issues::{AddComment, Comment, CommentPath, Issue, IssueStatus};
use foldback_model::{
    AgentId, ApiError, ApiResult, CommentFacts, CommentId, ErrorCode, Event, IssueState,
};
use uuid::fmt::Hyphenated;

use super::find_comment;
use crate::domains::files;
use crate::domains::issues::texts::{self, Source, Written};
use crate::domains::issues::{store, update};
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::{Caller, Change, Created, Lock, Member, ReadableIssue, cpu, markdown};

/// A comment mentions an agent with a link to `agent://<id>`.
const AGENT_SCHEME: &str = "agent://";
const MAX_MENTIONED_AGENTS: usize = 20;

pub async fn add_comment(caller: &Caller, input: AddComment) -> ApiResult<Created<Comment>> {
    let Some(body) = input.body.content() else {
        return Err(ApiError::invalid("body", "must not be blank"));
    };
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let scope = ("comment", Some(issue.id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id = match claim {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            let earlier = find_comment(&mut *change.tx, &issue, id).await?;
            change.discard().await?;
            return Ok(Created::earlier(earlier));
        }
    };

    let reopens = input.reopen == Some(true) && issue.status.is_closed();
    let state = if reopens {
        reopen(&mut change, &issue).await?
    } else {
        store::contents::touch(&mut change, &issue).await?;
        IssueState::from(&*issue)
    };
    let comment = append(&mut change, &issue, id, body, state, reopens).await?;
    if let Some(attachment_ids) = &input.attachment_ids {
        files::give_to_comment(&mut change, &issue, id, attachment_ids).await?;
    }
    change.commit().await?;
    Ok(Created::fresh(comment))
}

/// Emits no `IssueSaved`, because the comment's own event wakes the assignee.
async fn reopen(change: &mut Change, issue: &ReadableIssue) -> ApiResult<IssueState> {
    let next = Issue {
        status: IssueStatus::Todo,
        ..Issue::clone(issue)
    };
    let saved = update::save(change, issue, &next).await?;
    change.emit(Event::IssueUpdated {
        id: issue.id,
        fields: vec!["status".to_owned()],
    });
    Ok(IssueState::from(&saved))
}

/// `state` is the task as the request leaves it, and `reopened` says whether it was closed before.
pub(in crate::domains::issues) async fn append(
    change: &mut Change,
    issue: &ReadableIssue,
    id: CommentId,
    body: &str,
    state: IssueState,
    reopened: bool,
) -> ApiResult<Comment> {
    let comment = insert(change, issue, id, body).await?;
    let written = Written {
        source: Source::Comment(id),
        texts: &[body],
        not_typed: &[],
    };
    texts::record(change, issue, &written).await?;
    let mentioned_agent_ids = mentioned_agents(body).await?;
    let facts = CommentFacts {
        issue: state,
        reopened,
        mentioned_agent_ids,
    };
    change.emit(Event::CommentAdded {
        id: issue.id,
        comment_id: id,
        facts,
    });
    Ok(comment)
}

async fn insert(
    change: &mut Change,
    issue: &ReadableIssue,
    id: CommentId,
    body: &str,
) -> ApiResult<Comment> {
    let author = &change.member;
    let on_behalf_of = author.agent_id().is_some().then(|| author.user_id());
    let query = query_comments!(
        "INSERT INTO issue_comments (id, company_id, issue_id, body, author_type, author_user_id, author_agent_id,
             on_behalf_of_user_id, created_by_run_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING",
        "",
        id as _,
        issue.company_id as _,
        issue.id as _,
        body,
        author.actor().actor_type(),
        author.person_id(),
        author.agent_id() as _,
        on_behalf_of,
        author.live_run_id() as _,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}

/// The agents that the comment mentions outside code, each once. They may not exist.
async fn mentioned_agents(body: &str) -> ApiResult<Vec<AgentId>> {
    // Most comments mention none, and need not be parsed.
    if !body.contains(AGENT_SCHEME) {
        return Ok(Vec::new());
    }
    let body = body.to_owned();
    let prose = cpu::run(body.len(), move || markdown::outside_code(&body)).await?;
    let mut mentioned = BTreeSet::new();
    for after_scheme in prose.split(AGENT_SCHEME).skip(1) {
        if let Some(text) = after_scheme.get(..Hyphenated::LENGTH)
            && let Ok(id) = text.parse::<AgentId>()
        {
            mentioned.insert(id);
        }
        if mentioned.len() == MAX_MENTIONED_AGENTS {
            break;
        }
    }
    Ok(Vec::from_iter(mentioned))
}

/// Empties the comment, and leaves its place in the thread.
pub async fn delete_comment(caller: &Caller, input: CommentPath) -> ApiResult<Comment> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let comment = find_comment(&mut *change.tx, &issue, input.comment_id).await?;
    require_author(&change.member, &comment)?;
    if comment.deleted_at.is_some() {
        change.discard().await?;
        return Ok(comment);
    }
    let tombstone = query_comments!(
        "UPDATE issue_comments SET body = '', deleted_at = now() WHERE id = $1 RETURNING",
        "",
        comment.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    texts::forget(&mut change, Source::Comment(comment.id));
    change.emit(Event::CommentDeleted {
        id: issue.id,
        comment_id: comment.id,
    });
    change.commit().await?;
    files::sweep_files(caller.service()).await;
    Ok(tombstone)
}

fn require_author(member: &Member, comment: &Comment) -> ApiResult<()> {
    let is_author = comment.author() == Some(member.subject());
    let is_for_same_person = member.added(comment.author_agent_id, comment.person_id());
    if is_author && is_for_same_person {
        return Ok(());
    }
    Err(ErrorCode::Forbidden.because(
        "Only its author may delete a comment, and an agent only for the person whom it wrote it for",
    ))
}
