//! A task's thread. A comment is as readable as its task.

use foldback_model::{
    ActorType, AddComment, ApiError, ApiResult, Comment, CommentPath, Direction, ErrorCode, Issue,
    IssueStatus, ListComments, TextKind,
};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use super::{texts, update};
use crate::access::{Change, Lock, ReadableIssue};
use crate::idempotency::{self, Claim};
use crate::paging::{Age, Window};
use crate::runs::wakes;
use crate::{Caller, Created, Page, files, markdown};

pub async fn add_comment(caller: &Caller, input: AddComment) -> ApiResult<Created<Comment>> {
    let body = input
        .body
        .content()
        .ok_or_else(|| ApiError::invalid("body", "must not be blank"))?;
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let id = match idempotency::claim(
        &mut change.tx,
        caller,
        ("comment", issue.id),
        &input.idempotency_key,
        &input,
    )
    .await?
    {
        Claim::New(id) => id,
        Claim::Replay(id) => {
            return find_comment(&mut *change.tx, &issue, id)
                .await
                .map(Created::earlier);
        }
    };
    let mut task = Issue::clone(&issue);
    let reopens = input.reopen == Some(true) && issue.status.is_closed();
    if reopens {
        task = update::save(
            &mut change,
            &issue,
            &Issue {
                status: IssueStatus::Todo,
                ..task
            },
        )
        .await?;
        change.audit("issue.updated", issue.id, json!({ "fields": ["status"] }));
    } else {
        sqlx::query!(
            "UPDATE issues SET updated_at = clock_timestamp() WHERE id = $1",
            issue.id
        )
        .execute(&mut *change.tx)
        .await?;
    }
    let comment = append(&mut change, &issue, id, body).await?;
    wakes::commented(&mut change, &task, reopens, id, body).await?;
    if let Some(attachment_ids) = &input.attachment_ids {
        files::give_to_comment(&mut change, &issue, id, attachment_ids).await?;
    }
    change.commit().await?;
    Ok(Created::fresh(comment))
}

pub(super) async fn append(
    change: &mut Change,
    issue: &ReadableIssue,
    id: Uuid,
    body: &str,
) -> ApiResult<Comment> {
    let member = &change.member;
    let comment = sqlx::query_as(concat!(
        "INSERT INTO issue_comments
             (id, company_id, issue_id, body, author_type, author_user_id, author_agent_id, on_behalf_of_user_id, created_by_run_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) RETURNING ",
        comment_columns!(),
    ))
    .bind(id)
    .bind(issue.company_id)
    .bind(issue.id)
    .bind(body)
    .bind(member.actor().actor_type())
    .bind(member.person_id())
    .bind(member.agent_id())
    .bind(member.agent().map(|_| member.user_id()))
    .bind(member.live_run_id())
    .fetch_one(&mut *change.tx)
    .await?;
    texts::record(change, issue, (TextKind::Comment, id), &[body], &[]).await?;
    change.audit("issue.comment_added", issue.id, json!({ "commentId": id }));
    Ok(comment)
}

/// A warning from the system, in plain text. Nobody can delete it.
pub(crate) async fn post_notice(
    db: &mut sqlx::PgConnection,
    issue_id: Uuid,
    title: &str,
    body: &str,
) -> ApiResult<Uuid> {
    post_notices(db, &[issue_id], title, body)
        .await?
        .pop()
        .ok_or_else(|| ApiError::not_found("Task"))
}

pub(crate) async fn post_notices(
    db: &mut sqlx::PgConnection,
    issue_ids: &[Uuid],
    title: &str,
    body: &str,
) -> ApiResult<Vec<Uuid>> {
    let notices = sqlx::query_scalar!(
        "INSERT INTO issue_comments (id, company_id, issue_id, body, author_type, presentation)
         SELECT gen_random_uuid(), company_id, id, $2, 'system', $3 FROM issues WHERE id = ANY ($1) RETURNING id",
        issue_ids,
        body,
        json!({ "kind": "system_notice", "tone": "warning", "title": title }),
    );
    Ok(notices.fetch_all(db).await?)
}

pub async fn list_comments(caller: &Caller, input: ListComments) -> ApiResult<Page<Comment>> {
    macro_rules! select {
        ($beyond:literal, $order:literal) => {
            concat!(
                "SELECT ",
                comment_columns!(),
                " FROM issue_comments WHERE issue_id = $1 AND (created_at, id) ",
                $beyond,
                " ($2, $3) ORDER BY created_at ",
                $order,
                ", id ",
                $order,
                " LIMIT $4 OFFSET $5"
            )
        };
    }
    let issue = caller.issue(&input.id).await?;
    let order = input.order.unwrap_or(Direction::Desc);
    let start = match input.after.or(input.after_comment_id) {
        Some(id) => Age::new(
            find_comment(caller.pool(), &issue, id).await?.created_at,
            id,
        ),
        None => Age::start(order),
    };
    let window = Window::new(input.limit, input.offset, &input.cursor, start)?;
    let sql = if order == Direction::Asc {
        select!(">", "ASC")
    } else {
        select!("<", "DESC")
    };
    let query = sqlx::query_as(sql)
        .bind(issue.id)
        .bind(window.after.time())
        .bind(window.after.id());
    let comments = query
        .bind(window.fetch)
        .bind(window.offset)
        .fetch(caller.pool());
    let mut page = window
        .bounded_page(comments, |comment: &Comment| {
            Age::new(comment.created_at, comment.id)
        })
        .await?;
    if input.html {
        add_html(&mut page.items, issue.prefix()).await?;
    }
    Ok(page)
}

async fn add_html(comments: &mut [Comment], prefix: &str) -> ApiResult<()> {
    let (notices, written): (Vec<_>, Vec<_>) = comments
        .iter_mut()
        .partition(|comment| comment.author_type == ActorType::System);
    for notice in notices {
        notice.body_html = Some(ammonia::clean_text(&notice.body));
    }
    let bodies: Vec<&str> = written.iter().map(|comment| &*comment.body).collect();
    let rendered = markdown::render_all(&bodies, prefix).await?;
    for (comment, html) in written.into_iter().zip(rendered) {
        comment.body_html = Some(html);
    }
    Ok(())
}

pub async fn get_comment(caller: &Caller, input: CommentPath) -> ApiResult<Comment> {
    find_comment(
        caller.pool(),
        &caller.issue(&input.id).await?,
        input.comment_id,
    )
    .await
}

pub async fn delete_comment(caller: &Caller, input: CommentPath) -> ApiResult<Comment> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let comment = find_comment(&mut *change.tx, &issue, input.comment_id).await?;
    let member = &change.member;
    let for_same_person = member.added(comment.author_agent_id, comment.person_id());
    if comment.author() != Some(member.subject()) || !for_same_person {
        return Err(ErrorCode::Forbidden.because("Only its author may delete a comment, and an agent only for the person whom it wrote it for"));
    }
    if comment.deleted_at.is_some() {
        return Ok(comment);
    }
    let sql = concat!(
        "UPDATE issue_comments SET body = '', deleted_at = now() WHERE id = $1 RETURNING ",
        comment_columns!(),
    );
    let tombstone = sqlx::query_as(sql)
        .bind(comment.id)
        .fetch_one(&mut *change.tx)
        .await?;
    texts::forget(&mut change, comment.id).await?;
    files::delete_with_comment(&mut change, &comment).await?;
    change.audit(
        "issue.comment_deleted",
        issue.id,
        json!({ "commentId": comment.id }),
    );
    change.commit().await?;
    files::sweep_files(caller.service()).await;
    Ok(tombstone)
}

pub(crate) async fn find_comment(
    db: impl PgExecutor<'_>,
    issue: &ReadableIssue,
    id: Uuid,
) -> ApiResult<Comment> {
    let sql = concat!(
        "SELECT ",
        comment_columns!(),
        " FROM issue_comments WHERE issue_id = $1 AND id = $2"
    );
    sqlx::query_as(sql)
        .bind(issue.id)
        .bind(id)
        .fetch_optional(db)
        .await?
        .ok_or_else(|| ApiError::not_found("Comment"))
}
