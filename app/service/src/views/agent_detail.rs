//! One agent, with the approval that hired it and what would stop its runs.

use foldback_model::agents::{AgentAccess, AgentDetail, AgentPath, GetOwnAgent};
use foldback_model::{ApiResult, ErrorCode};

use crate::domains::agents::{self, AgentRecord};
use crate::domains::{approvals, runs};
use crate::kernel::Caller;

pub async fn get_agent(caller: &Caller, input: AgentPath) -> ApiResult<AgentDetail> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let launch_warnings = if agents::has_insight(&member, agent.id) {
        launch_warnings(caller, &agent).await?
    } else {
        Vec::new()
    };
    let chain_of_command = agents::chain_of_command(caller.pool(), agent.config.reports_to).await?;
    let hire = approvals::of_hire(caller.pool(), &member, agent.id).await?;
    let access = AgentAccess {
        can_assign_tasks: agent.config.permissions.can_assign_tasks,
        paperclip: Default::default(),
    };
    Ok(AgentDetail {
        agent: agent.shown_to(&member),
        chain_of_command,
        access,
        hire_approval_id: hire.map(|approval| approval.id),
        launch_warnings,
    })
}

pub async fn get_own_agent(caller: &Caller, _: GetOwnAgent) -> ApiResult<AgentDetail> {
    let Some(id) = caller.agent_id() else {
        return Err(ErrorCode::Unauthenticated.because("This route needs an agent's key"));
    };
    get_agent(caller, id.into()).await
}

async fn launch_warnings(caller: &Caller, agent: &AgentRecord) -> ApiResult<Vec<String>> {
    let mut db = caller.pool().acquire().await?;
    let mut warnings = Vec::new();
    match runs::resolve_launch(&mut db, agent, caller.settings(), &mut warnings).await? {
        Ok(_) => Ok(warnings),
        Err(refusal) => Ok(vec![refusal]),
    }
}
