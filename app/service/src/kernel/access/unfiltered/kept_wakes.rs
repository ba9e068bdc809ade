//! The wakes that no run has answered, and that wait outside the queue. Whether one is still wanted depends on a task
//! that whoever lifts its obstacle may be unable to read. None of it reaches the caller.

use foldback_model::runs::{RunErrorCode, WakeContext, WakeSource};
use foldback_model::{AgentId, ApiResult, CompanyId, IssueId, RunId};
use sqlx::PgConnection;
use sqlx::types::Json;

/// What keeps a wake out of the queue.
#[derive(Clone, Copy, Debug, PartialEq, sqlx::Type)]
#[sqlx(type_name = "wake_obstacle", rename_all = "snake_case")]
pub(crate) enum Obstacle {
    /// A hold has paused or cancelled its task.
    Hold,
    /// Its agent or its person cannot read its work, or the person has left.
    Access,
    WakeLimit,
    /// Its run failed, and would fail again with the same settings.
    Settings,
    /// Its agent is not approved yet, has nothing to start, or wants no wakes.
    NotWakeable,
    /// Nothing starts it again, but its news goes to the next run.
    GivenUp,
}

/// The wake of a run that has ended, or one that was kept.
pub(crate) struct PastWake {
    pub run_id: Option<RunId>,
    pub agent_id: AgentId,
    pub user_id: String,
    pub issue_id: Option<IssueId>,
    pub source: WakeSource,
    pub reason: String,
    pub context: Json<WakeContext>,
}

/// An obstacle that may be gone, and for which wakes. A filter that is None passes them all.
pub(crate) struct Lifting<'a> {
    pub obstacle: Obstacle,
    pub agent_id: Option<AgentId>,
    pub issue_ids: Option<&'a [IssueId]>,
    pub error_code: Option<RunErrorCode>,
}

impl Lifting<'_> {
    pub fn of(obstacle: Obstacle) -> Self {
        Self {
            obstacle,
            agent_id: None,
            issue_ids: None,
            error_code: None,
        }
    }
}

/// Removes the wakes whose obstacle is gone, and returns those that are still wanted, oldest first.
pub(crate) async fn take_lifted(
    db: &mut PgConnection,
    company_id: CompanyId,
    lifting: &Lifting<'_>,
) -> ApiResult<Vec<PastWake>> {
    let lifted = sqlx::query_file_as!(
        PastWake,
        "src/kernel/access/unfiltered/kept_wakes.sql",
        company_id as _,
        lifting.obstacle as _,
        lifting.agent_id as _,
        lifting.issue_ids as _,
        lifting.error_code.map(<&str>::from),
    );
    Ok(lifted.fetch_all(db).await?)
}
