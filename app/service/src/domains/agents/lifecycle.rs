//! An agent's status. It is not configuration, so it makes no revision.

use foldback_model::agents::{Agent, AgentPath, AgentStatus};
use foldback_model::{AgentId, ApiResult, Choice, Done, ErrorCode, Event};

use super::{AgentRecord, authority};
use crate::kernel::{Caller, Change};

pub async fn pause_agent(caller: &Caller, input: AgentPath) -> ApiResult<Agent> {
    let (mut change, agent) = begin_status_change(caller, input).await?;
    set_status(&mut change, &agent, AgentStatus::Paused).await?;
    agent.finish(change).await
}

pub async fn resume_agent(caller: &Caller, input: AgentPath) -> ApiResult<Agent> {
    let (mut change, agent) = begin_status_change(caller, input).await?;
    if !matches!(agent.status, AgentStatus::Active | AgentStatus::Running) {
        set_status(&mut change, &agent, AgentStatus::Idle).await?;
    }
    agent.finish(change).await
}

pub async fn terminate_agent(caller: &Caller, input: AgentPath) -> ApiResult<Agent> {
    let (mut change, agent) = begin_status_change(caller, input).await?;
    set_status(&mut change, &agent, AgentStatus::Terminated).await?;
    agent.finish(change).await
}

/// Always refuses, because every agent has a ledger from the moment that it is created.
pub async fn delete_agent(caller: &Caller, input: AgentPath) -> ApiResult<Done> {
    let (member, _) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    authority::require_person_or_ceo(&member)?;
    let problem = "An agent's history is kept, so it cannot be deleted; terminate it instead";
    Err(ErrorCode::HasHistory.because(problem))
}

async fn begin_status_change(caller: &Caller, path: AgentPath) -> ApiResult<(Change, AgentRecord)> {
    let (change, agent) = AgentRecord::change(caller, &path.id, path.company_id).await?;
    authority::require_person_or_ceo(&change.member)?;
    Ok((change, agent))
}

pub(super) fn require_working(agent: &AgentRecord) -> ApiResult<()> {
    if agent.status.is_working() {
        return Ok(());
    }
    let status = agent.status.label().to_lowercase();
    Err(ErrorCode::AgentNotActive.because(format!("This agent is {status}")))
}

pub(super) async fn set_status(
    change: &mut Change,
    agent: &AgentRecord,
    status: AgentStatus,
) -> ApiResult<()> {
    // A person's pause replaces the budget's, so that it lasts when the budget is raised.
    let takes_over_pause = status == AgentStatus::Paused && agent.is_paused_by_budget();
    if status == agent.status && !takes_over_pause {
        return Ok(());
    }
    match status {
        AgentStatus::PendingApproval | AgentStatus::Running | AgentStatus::Error => {
            let problem = "status can be set to active, idle, paused or terminated";
            return Err(ErrorCode::Unsupported.because(problem));
        }
        AgentStatus::Active | AgentStatus::Idle => {
            require_working(agent)?;
            require_budget_left(change, agent).await?;
        }
        AgentStatus::Paused => require_working(agent)?,
        // Even an agent that awaits approval can be terminated.
        AgentStatus::Terminated => {}
    }
    write_status(change, agent.id, status).await
}

/// Resuming an agent that has reached its budget would only make it look ready.
async fn require_budget_left(change: &mut Change, agent: &AgentRecord) -> ApiResult<()> {
    let is_reached = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM budgets WHERE company_id = $1 AND agent_id = $2 AND spent >= amount
           ) AS "is_reached!""#,
        agent.company_id as _,
        agent.id as _,
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if is_reached {
        let problem =
            "This agent has reached its monthly budget. Raise the budget, and it goes on.";
        return Err(ErrorCode::OverBudget.because(problem));
    }
    Ok(())
}

/// Terminating an agent also revokes its keys.
pub(super) async fn write_status(
    change: &mut Change,
    id: AgentId,
    status: AgentStatus,
) -> ApiResult<()> {
    sqlx::query!(
        "WITH keys AS (
             UPDATE agent_keys SET revoked_at = now()
             WHERE agent_id = $1 AND revoked_at IS NULL AND $2::agent_status = 'terminated'
         )
         UPDATE agents SET status = $2, pause_reason = CASE $2 WHEN 'paused' THEN 'manual' END, updated_at = now()
         WHERE id = $1",
        id as _,
        status as _,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::AgentStatusChanged { id, status });
    Ok(())
}
