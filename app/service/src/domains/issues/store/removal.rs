//! Deleting a task's row.

use foldback_model::{ApiResult, IssueId};
use sqlx::PgConnection;

/// No other task may still hang from it.
pub(crate) async fn delete(db: &mut PgConnection, issue_id: IssueId) -> ApiResult<()> {
    sqlx::query!("DELETE FROM issues WHERE id = $1", issue_id as _)
        .execute(db)
        .await?;
    Ok(())
}
