//! All that an approval's page shows.

use foldback_model::approvals::{
    APPROVAL_COMMENTS_SHOWN, Approval, ApprovalPageData, ApprovalRevision, GetApprovalPage,
    ListApprovalComments, ListApprovalIssues, ListApprovalRevisions, RenderedField, Resubmission,
};
use foldback_model::{ApiResult, ApprovalId, Limit, Offset};
use futures::FutureExt;

use super::{
    budget_requests, decide, list_approval_comments, list_approval_issues, list_approval_revisions,
};
use crate::domains::{agents, companies};
use crate::kernel::{Caller, Permission, ReadableApproval, markdown};

/// A shorter text on one line reads better as a value beside its name.
const PROSE_CHARS: usize = 80;

pub async fn get_approval_page(
    caller: &Caller,
    input: GetApprovalPage,
) -> ApiResult<ApprovalPageData> {
    let approval = caller.approval(input.id).await?;
    let member = approval.member();
    member.require(Permission::Person)?;
    let id = approval.id;

    let comment_count = count_comments(caller, id).await?;
    let latest_from = (comment_count - APPROVAL_COMMENTS_SHOWN).max(0);
    let comments_from = input.comments_from.map_or(latest_from, Offset::get);
    let comments_query = ListApprovalComments {
        html: true,
        limit: Some(Limit::clamped(APPROVAL_COMMENTS_SHOWN)),
        offset: Some(Offset::clamped(comments_from)),
        ..ListApprovalComments::of(id)
    };
    let issues_query = ListApprovalIssues {
        limit: Some(Limit::clamped(i32::MAX)),
        ..ListApprovalIssues::of(id)
    };
    let revisions_query = ListApprovalRevisions {
        limit: Some(Limit::clamped(i32::MAX)),
        ..ListApprovalRevisions::of(id)
    };
    let (comments, issues, revisions, company, right_to_decide) = futures::try_join!(
        list_approval_comments(caller, comments_query).boxed(),
        list_approval_issues(caller, issues_query).boxed(),
        list_approval_revisions(caller, revisions_query).boxed(),
        companies::load(caller.pool(), approval.company_id).boxed(),
        budget_requests::right_to_decide(caller.pool(), id).boxed(),
    )?;

    let prefix = &company.issue_prefix;
    let may_write = member.require(Permission::Writer).is_ok();
    Ok(ApprovalPageData {
        texts: render_texts(&approval, prefix).await?,
        decision_note_html: render_note(approval.decision_note.as_deref(), prefix).await?,
        resubmission: resubmission(caller, &approval, &revisions.items, prefix).await?,
        revisions: revisions.items,
        issues: issues.items,
        comments: comments.items,
        comments_from,
        comment_count,
        can_decide: member.require(right_to_decide).is_ok(),
        can_rewrite: may_write && decide::require_requester(&approval).is_ok(),
        approval: approval.into_inner(),
    })
}

async fn count_comments(caller: &Caller, id: ApprovalId) -> ApiResult<i32> {
    let count = sqlx::query_scalar!(
        r#"SELECT count(*)::int AS "count!" FROM approval_comments WHERE approval_id = $1"#,
        id as _,
    );
    Ok(count.fetch_one(caller.pool()).await?)
}

async fn render_texts(approval: &Approval, prefix: &str) -> ApiResult<Vec<RenderedField>> {
    let mut fields = Vec::new();
    for (field, value) in approval.payload.as_object().into_iter().flatten() {
        if let Some(text) = value.as_str()
            && is_prose(field, text)
        {
            fields.push((field, text));
        }
    }
    fields.sort_by_key(|(field, _)| (*field != "summary", *field));

    let texts = Vec::from_iter(fields.iter().map(|(_, text)| *text));
    let rendered = markdown::render_all(&texts, prefix).await?;
    let named = fields.into_iter().zip(rendered);
    let named = named.map(|((field, _), html)| RenderedField {
        field: field.clone(),
        html,
    });
    Ok(named.collect())
}

fn is_prose(field: &str, text: &str) -> bool {
    match field {
        "name" | "title" => false,
        "summary" | "capabilities" => !text.trim().is_empty(),
        _ => text.contains('\n') || text.chars().count() > PROSE_CHARS,
    }
}

async fn render_note(note: Option<&str>, prefix: &str) -> ApiResult<Option<String>> {
    match note {
        Some(note) => Ok(Some(markdown::render(note, prefix).await?)),
        None => Ok(None),
    }
}

async fn resubmission(
    caller: &Caller,
    approval: &ReadableApproval,
    revisions: &[ApprovalRevision],
    prefix: &str,
) -> ApiResult<Option<Resubmission>> {
    let Some(replaced) = last_replaced_submission(approval, revisions) else {
        return Ok(None);
    };
    let changes =
        agents::resubmitted_changes(caller.pool(), approval.member(), approval, replaced).await?;
    Ok(Some(Resubmission {
        resubmitted_at: replaced.replaced_at,
        reviewer_user_id: replaced.decided_by_user_id.clone(),
        note_html: render_note(replaced.decision_note.as_deref(), prefix).await?,
        changes,
    }))
}

/// A revision is also kept when one answer replaces another. That answer then bears the time of the replacement.
fn last_replaced_submission<'a>(
    approval: &Approval,
    newest_first: &'a [ApprovalRevision],
) -> Option<&'a ApprovalRevision> {
    let mut next_answered_at = approval.decided_at;
    for revision in newest_first {
        if next_answered_at != Some(revision.replaced_at) {
            return Some(revision);
        }
        next_answered_at = revision.decided_at;
    }
    None
}
