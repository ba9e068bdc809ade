//! Deleting tasks' rows, and what restoring a document does to its task's.

use foldback_model::{ApiResult, IssueId};
use sqlx::PgConnection;

/// No other task may still hang from them.
pub(crate) async fn delete(db: &mut PgConnection, issue_ids: &[IssueId]) -> ApiResult<()> {
    sqlx::query!(
        "DELETE FROM issues WHERE id = ANY ((SELECT $1::uuid[])::uuid[])",
        issue_ids as _,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub(crate) async fn mark_updated(db: &mut PgConnection, issue_id: IssueId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET updated_at = clock_timestamp() WHERE id = $1",
        issue_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
