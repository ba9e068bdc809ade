//! Which run has a task in hand. A checkout ends in `status.rs`, because that can change the task's status.

use foldback_model::{ApiResult, IssueId, RunId};
use sqlx::PgConnection;

/// The caller has made sure that the run is running and that no other run has the task.
pub(crate) async fn check_out(
    db: &mut PgConnection,
    issue_id: IssueId,
    run_id: RunId,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE issues SET checkout_run_id = $2 WHERE id = $1",
        issue_id as _,
        run_id as _,
    )
    .execute(db)
    .await?;
    Ok(())
}
