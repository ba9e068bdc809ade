//! What decides whether a run may start or go on. The server must know it even of tasks that the run cannot read.
//! Of tasks, these queries return only ids and flags, and none of it reaches a caller.

use foldback_model::runs::WakeSource;
use foldback_model::{AgentId, ApiResult, CompanyId, IssueId, RunId};
use sqlx::{PgConnection, PgExecutor};

#[derive(PartialEq)]
pub(crate) struct QueuedRun {
    pub id: RunId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub agent_name: String,
    pub user_id: String,
    pub user_name: String,
    /// None if it has no task, or the task is deleted.
    pub issue_id: Option<IssueId>,
    pub source: WakeSource,
    pub wake_reason: String,
    pub has_context: bool,
    pub chain_depth: i32,
    pub started_in_chain: i64,
    pub is_process: bool,
    /// Whether something holds up the run or its agent, such as a budget or a suspension.
    pub must_wait: bool,
    pub user_is_member: bool,
    /// Whether the agent and the user can both read all that restricts the run.
    pub can_read: bool,
    /// Whether they still can, within the reach that the run would have.
    pub is_within_reach: bool,
    pub task_is_held: bool,
    /// Read only by `PartialEq`. A start does not check out a blocked task, so it must begin again if the last blocker
    /// closes meanwhile: that wake coalesces into this run, and no later run would take the task up.
    pub task_is_blocked: bool,
    /// Whether the task is assigned to the agent, and not closed.
    pub task_awaits_agent: bool,
    /// Whether it is a follow-up, and the task has moved on since the silent run.
    pub is_needless_follow_up: bool,
}

/// None if the run is no longer queued.
pub(crate) async fn queued(db: &mut PgConnection, run_id: RunId) -> ApiResult<Option<QueuedRun>> {
    let run = sqlx::query_file_as!(
        QueuedRun,
        "src/kernel/access/unfiltered/queued_run.sql",
        run_id as _
    );
    Ok(run.fetch_optional(db).await?)
}

/// Why the server must end a run.
#[derive(Clone, Copy, PartialEq, sqlx::Type)]
#[sqlx(type_name = "text", rename_all = "snake_case")]
pub(crate) enum OverdueCause {
    LeaseEnded,
    AgentStopped,
    UserLeft,
    TaskDeleted,
    TaskPaused,
    AgentChanged,
    AccessLost,
    ReachChanged,
}

pub(crate) struct OverdueRun {
    pub company_id: CompanyId,
    pub id: RunId,
    pub cause: OverdueCause,
}

/// In every company, unless `only` names a run.
pub(crate) async fn overdue(
    db: impl PgExecutor<'_>,
    only: Option<RunId>,
) -> ApiResult<Vec<OverdueRun>> {
    let runs = sqlx::query_file_as!(
        OverdueRun,
        "src/kernel/access/unfiltered/overdue_runs.sql",
        only as _
    );
    Ok(runs.fetch_all(db).await?)
}

/// What a run that has just ended leaves behind.
pub(crate) struct Aftermath {
    pub agent_is_terminated: bool,
    pub agent_takes_wakes: bool,
    /// Whether the run was woken for the agent's own approval, and that still waits for a revision.
    pub agent_must_revise: bool,
    pub task_is_deleted: bool,
    /// Whether the task is assigned to the agent, and not closed.
    pub task_awaits_agent: bool,
    /// Whether it is also `todo` or `in_progress`.
    pub task_is_under_way: bool,
    /// Whether the run also succeeded, and the task has no other run and nothing to wait for.
    pub task_is_left_idle: bool,
    /// Whether the task was closed after the run was queued.
    pub task_closed_meanwhile: bool,
    pub task_is_paused: bool,
    pub task_is_cancelled_by_hold: bool,
    pub has_written: bool,
}

pub(crate) async fn aftermath(db: &mut PgConnection, run_id: RunId) -> ApiResult<Aftermath> {
    let facts = sqlx::query_file_as!(
        Aftermath,
        "src/kernel/access/unfiltered/aftermath.sql",
        run_id as _
    );
    Ok(facts.fetch_one(db).await?)
}

/// The runs that have these tasks checked out.
pub(crate) async fn holding(db: &mut PgConnection, issue_ids: &[IssueId]) -> ApiResult<Vec<RunId>> {
    let holders = sqlx::query_scalar!(
        r#"SELECT checkout_run_id AS "id!" FROM issues WHERE id = ANY ($1) AND checkout_run_id IS NOT NULL"#,
        issue_ids as _,
    );
    Ok(holders.fetch_all(db).await?)
}

/// Notes that the run has taken up a task. Its new tasks are handed off from its first private task, or else from its
/// first task. Returns false if the run has ended.
pub(crate) async fn take_up(
    db: &mut PgConnection,
    run_id: RunId,
    issue_id: IssueId,
    is_private: bool,
) -> ApiResult<bool> {
    let noted = sqlx::query!(
        "UPDATE runs SET working_on_id = CASE
             WHEN $3 AND NOT EXISTS (SELECT FROM issues WHERE id = working_on_id AND visibility = 'private') THEN $2
             ELSE coalesce(working_on_id, $2)
         END
         WHERE id = $1 AND status = 'running'",
        run_id as _,
        issue_id as _,
        is_private,
    )
    .execute(db)
    .await?;
    Ok(noted.rows_affected() > 0)
}
