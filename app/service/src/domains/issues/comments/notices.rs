//! Warnings that the server posts in a task's thread. They are plain text, and nobody can delete them.

use foldback_model::{ApiError, ApiResult, CommentId, IssueId};
use serde_json::json;
use sqlx::PgConnection;

use crate::kernel::unfiltered;

pub(crate) async fn post_notice(
    db: &mut PgConnection,
    issue_id: IssueId,
    title: &str,
    body: &str,
) -> ApiResult<CommentId> {
    let mut posted = post_notices(db, &[issue_id], title, body).await?;
    posted.pop().ok_or_else(|| ApiError::not_found("Task"))
}

pub(crate) async fn post_notices(
    db: &mut PgConnection,
    issue_ids: &[IssueId],
    title: &str,
    body: &str,
) -> ApiResult<Vec<CommentId>> {
    let presentation = json!({ "kind": "system_notice", "tone": "warning", "title": title });
    unfiltered::system_comments::insert(db, issue_ids, body, presentation).await
}
