//! The tasks and runs that a hold reaches.
//!
//! Safe because hidden tasks are walked only to leave out what hangs under them. Of a run, which may be restricted,
//! it gives ids and the status, and only on a task that the caller can read.

use foldback_model::holds::ActiveRun;
use foldback_model::{ApiResult, HoldId, IssueId};
use sqlx::PgExecutor;

use crate::kernel::Reader;

pub(crate) struct HeldTask {
    pub issue_id: IssueId,
    pub depth: i32,
    pub skipped: bool,
}

/// The members of these holds, from the top down. It leaves out hidden tasks and those under them, which would reveal
/// where a hidden task hangs.
pub(crate) async fn visible_members(
    db: impl PgExecutor<'_>,
    reader: &Reader,
    hold_ids: &[HoldId],
) -> ApiResult<Vec<HeldTask>> {
    let members = sqlx::query_as!(
        HeldTask,
        "WITH RECURSIVE left_out (id) AS (
             SELECT issue_id FROM tree_hold_members
             WHERE hold_id = ANY ($2) AND NOT EXISTS (SELECT FROM readable_issues($1) WHERE id = issue_id)
             UNION SELECT child.id FROM left_out JOIN issues child ON child.parent_id = left_out.id
         )
         SELECT issue_id, depth, skipped FROM tree_hold_members JOIN readable_issues($1) ON id = issue_id
         WHERE hold_id = ANY ($2) AND (depth = 0 OR id NOT IN (TABLE left_out)) ORDER BY depth, issue_number",
        reader as _,
        hold_ids as _,
    );
    Ok(members.fetch_all(db).await?)
}

/// The queued and running runs on these readable tasks, oldest first.
pub(crate) async fn active_runs(
    db: impl PgExecutor<'_>,
    issue_ids: &[IssueId],
) -> ApiResult<Vec<ActiveRun>> {
    let runs = sqlx::query_as!(
        ActiveRun,
        r#"SELECT id, issue_id AS "issue_id!", agent_id, status FROM runs
           WHERE issue_id = ANY ($1) AND (status = 'queued' OR status = 'running') ORDER BY created_at"#,
        issue_ids as _,
    );
    Ok(runs.fetch_all(db).await?)
}
