//! Compares the start of the caller's own run with the closing of a task.
//!
//! Safe because the caller can read the task, and the run is the calling agent's. The answer is one flag.

use foldback_model::{ApiResult, RunId};
use sqlx::PgExecutor;

use crate::kernel::ReadableIssue;

/// Whether someone who is no agent closed the task after the run had started.
pub(crate) async fn was_closed_during(
    db: impl PgExecutor<'_>,
    issue: &ReadableIssue,
    run_id: RunId,
) -> ApiResult<bool> {
    let found = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM runs r, issues i
               WHERE r.id = $1 AND r.agent_id = $2 AND i.id = $3 AND i.closed_by_agent_id IS NULL
                   AND r.started_at < coalesce(i.cancelled_at, i.completed_at)
           ) AS "found!""#,
        run_id as _,
        issue.member().agent_id() as _,
        issue.id as _,
    );
    Ok(found.fetch_one(db).await?)
}
