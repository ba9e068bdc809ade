//! What an agent needs to take up a task.

use foldback_model::{ApiResult, CommentCursor, GetHeartbeatContext, HeartbeatContext};

use super::{comments, documents, get};
use crate::paging::Window;
use crate::{Caller, files};

pub async fn get_heartbeat_context(
    caller: &Caller,
    input: GetHeartbeatContext,
) -> ApiResult<HeartbeatContext> {
    let issue = caller.issue(&input.id).await?;
    let wake_comment = match input.wake_comment_id {
        Some(id) => Some(comments::find_comment(caller.pool(), &issue, id).await?),
        None => None,
    };
    let comment_cursor = sqlx::query_as!(
        CommentCursor,
        r#"SELECT count(*) AS "total_comments!", max(created_at) AS latest_comment_at,
               (SELECT id FROM issue_comments WHERE issue_id = $1 ORDER BY created_at DESC, id DESC LIMIT 1) AS latest_comment_id
           FROM issue_comments WHERE issue_id = $1"#,
        issue.id,
    )
    .fetch_one(caller.pool())
    .await?;
    let latest = Window::latest();
    let attachments = files::attachments_of(caller, &issue, &latest).await?.items;
    let continuation_summary =
        documents::find(caller.pool(), &issue, "continuation-summary").await?;
    let issue = get::detail(caller, issue, false).await?;
    let ancestors = issue.ancestors.clone();
    let project = issue.project.clone();
    Ok(HeartbeatContext {
        issue,
        ancestors,
        project,
        goal: (),
        comment_cursor,
        wake_comment,
        attachments,
        continuation_summary,
    })
}
