//! An agent is `running` while any of its runs is. Runs that start and end together take turns at the agent's row.

use foldback_model::agents::AgentStatus;
use foldback_model::runs::RunStatus;
use foldback_model::{AgentId, ApiResult};
use sqlx::PgConnection;

pub(super) async fn run_started(db: &mut PgConnection, agent_id: AgentId) -> ApiResult<()> {
    lock(db, agent_id).await?;
    set(db, agent_id, AgentStatus::Running).await
}

/// The agent's last run to end decides its status. A failure that is tried again is no error yet.
pub(super) async fn run_ended(
    db: &mut PgConnection,
    agent_id: AgentId,
    outcome: RunStatus,
    goes_on: bool,
) -> ApiResult<()> {
    lock(db, agent_id).await?;
    let is_busy = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM runs WHERE agent_id = $1 AND status = 'running') AS "is_busy!""#,
        agent_id as _,
    )
    .fetch_one(&mut *db)
    .await?;
    if is_busy {
        return Ok(());
    }
    let status = match outcome {
        RunStatus::Failed | RunStatus::TimedOut if !goes_on => AgentStatus::Error,
        _ => AgentStatus::Idle,
    };
    set(db, agent_id, status).await
}

/// A statement of its own, so that the next one sees what the previous holder did to its run.
async fn lock(db: &mut PgConnection, agent_id: AgentId) -> ApiResult<()> {
    sqlx::query!(
        "SELECT FROM agents WHERE id = $1 FOR NO KEY UPDATE",
        agent_id as _
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Leaves a paused or terminated agent as it is.
async fn set(db: &mut PgConnection, agent_id: AgentId, status: AgentStatus) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE agents SET status = $2, updated_at = now()
         WHERE id = $1 AND status IN ('active', 'idle', 'running', 'error') AND status <> $2",
        agent_id as _,
        status,
    )
    .execute(db)
    .await?;
    Ok(())
}
