//! An approval's thread. A comment is as readable as its approval.

use foldback_model::approvals::{AddApprovalComment, ApprovalComment, ListApprovalComments};
use foldback_model::{
    ApiError, ApiResult, ApprovalCommentId, ApprovalId, CompanyId, Direction, Event,
};

use crate::domains::companies;
use crate::kernel::idempotency::{self, Claim};
use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Change, Created, Lock, Page, Permission, markdown};

pub async fn add_approval_comment(
    caller: &Caller,
    input: AddApprovalComment,
) -> ApiResult<Created<ApprovalComment>> {
    let Some(body) = input.body.content() else {
        return Err(ApiError::invalid("body", "must not be blank"));
    };
    let (mut change, approval) = caller
        .change_approval(input.id, Lock::Shared, Permission::Writer)
        .await?;
    let scope = ("comment", Some(approval.id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let (Claim::New(comment_id) | Claim::Replay(comment_id)) = claim;
    let comment = insert_or_find(&mut change, comment_id, approval.id, body).await?;
    if let Claim::Replay(_) = claim {
        change.discard().await?;
        return Ok(Created::earlier(comment));
    }
    change.emit(Event::ApprovalCommentAdded {
        id: approval.id,
        comment_id,
    });
    change.commit().await?;
    Ok(Created::fresh(comment))
}

/// Returns the comment with this id as it is, if there is one already.
async fn insert_or_find(
    change: &mut Change,
    id: ApprovalCommentId,
    approval_id: ApprovalId,
    body: &str,
) -> ApiResult<ApprovalComment> {
    let member = &change.member;
    let on_behalf_of = member.agent().map(|_| member.user_id());
    let query = sqlx::query_as!(
        ApprovalComment,
        "INSERT INTO approval_comments
             (id, company_id, approval_id, body, author_user_id, author_agent_id, on_behalf_of_user_id)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (id) DO UPDATE SET id = $1 RETURNING *, NULL::text AS body_html",
        id as _,
        member.company_id() as _,
        approval_id as _,
        body,
        member.person_id(),
        member.agent_id() as _,
        on_behalf_of,
    );
    Ok(query.fetch_one(&mut *change.tx).await?)
}

pub async fn list_approval_comments(
    caller: &Caller,
    input: ListApprovalComments,
) -> ApiResult<Page<ApprovalComment>> {
    let approval = caller.approval(input.id).await?;
    let start = Age::start(Direction::Asc);
    let window = Window::new(input.limit, input.offset, &input.cursor, start)?;
    let comments = sqlx::query_as!(
        ApprovalComment,
        "SELECT *, NULL::text AS body_html FROM approval_comments WHERE approval_id = $1 AND (created_at, id) > ($2, $3)
         ORDER BY created_at, id LIMIT $4 OFFSET $5",
        approval.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch(caller.pool());
    let mut page = window
        .bounded_page(comments, |comment| Age::new(comment.created_at, comment.id))
        .await?;
    if input.html {
        add_html(caller, approval.company_id, &mut page.items).await?;
    }
    Ok(page)
}

async fn add_html(
    caller: &Caller,
    company_id: CompanyId,
    comments: &mut [ApprovalComment],
) -> ApiResult<()> {
    let company = companies::load(caller.pool(), company_id).await?;
    let bodies: Vec<&str> = comments.iter().map(|comment| &*comment.body).collect();
    let rendered = markdown::render_all(&bodies, &company.issue_prefix).await?;
    for (comment, html) in comments.iter_mut().zip(rendered) {
        comment.body_html = Some(html);
    }
    Ok(())
}
