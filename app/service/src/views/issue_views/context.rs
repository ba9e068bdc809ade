//! What an agent needs to take up a task.

use foldback_model::issue_views::{CommentCursor, GetHeartbeatContext, HeartbeatContext};
use foldback_model::{ApiResult, CommentId};
use sqlx::PgPool;

use super::detail::load_detail;
use crate::domains::{files, issues};
use crate::kernel::paging::Window;
use crate::kernel::{Caller, ReadableIssue};

pub async fn get_heartbeat_context(
    caller: &Caller,
    input: GetHeartbeatContext,
) -> ApiResult<HeartbeatContext> {
    let db = caller.pool();
    let issue = caller.issue(&input.id).await?;
    let wake_comment = match input.wake_comment_id {
        Some(id) => Some(issues::find_comment(db, &issue, id).await?),
        None => None,
    };
    let comment_cursor = comment_cursor(db, &issue).await?;
    let attachments = files::attachments_of(caller, &issue, &Window::latest()).await?;
    let continuation_summary = issues::find_document(db, &issue, "continuation-summary").await?;
    let detail = load_detail(caller, issue).await?;
    Ok(HeartbeatContext {
        ancestors: detail.ancestors.clone(),
        project: detail.project.clone(),
        goal: detail.goal.clone(),
        issue: detail,
        comment_cursor,
        wake_comment,
        attachments: attachments.items,
        continuation_summary,
    })
}

async fn comment_cursor(db: &PgPool, issue: &ReadableIssue) -> ApiResult<CommentCursor> {
    let query = sqlx::query_as!(
        CommentCursor,
        r#"SELECT count(*) AS "total_comments!", max(created_at) AS latest_comment_at,
               (SELECT id FROM issue_comments WHERE issue_id = $1 ORDER BY created_at DESC, id DESC LIMIT 1)
                   AS "latest_comment_id: CommentId"
           FROM issue_comments WHERE issue_id = $1"#,
        issue.id as _,
    );
    Ok(query.fetch_one(db).await?)
}
