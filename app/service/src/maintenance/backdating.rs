//! Gives the sample company a past. Nothing else may call this: it rewrites when things happened.

use foldback_model::{ApiResult, IssueId, Time};

use crate::kernel::Service;

/// Whatever has happened on the task after `moment` now happened at `moment`. The audit log keeps the true times.
pub async fn backdate_task(service: &Service, id: IssueId, moment: Time) -> ApiResult<()> {
    sqlx::query_file!("src/maintenance/backdating.sql", id as _, moment)
        .execute(&service.pool)
        .await?;
    Ok(())
}
