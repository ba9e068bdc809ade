//! Whether a task is a conversation.

use foldback_model::{ApiResult, IssueId};
use sqlx::PgConnection;

/// Only a private task can be one. A trigger takes it out of the totals, or puts it back.
pub(crate) async fn mark(
    db: &mut PgConnection,
    issue_id: IssueId,
    is_conversation: bool,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET is_conversation = $2 WHERE id = $1",
        issue_id as _,
        is_conversation,
    )
    .execute(db)
    .await?;
    Ok(())
}
