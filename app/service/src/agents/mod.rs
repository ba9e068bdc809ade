//! Agents and their keys.

mod hire;
mod keys;
mod record;

use foldback_model::{Agent, ApiResult, Direction, ErrorCode, GetAgent, GetOwnAgent, ListAgents};
pub use hire::hire_agent;
pub(crate) use hire::settle_hire;
pub use keys::{create_agent_key, list_agent_keys, revoke_agent_key};
use record::AgentRecord;

use crate::access::Need;
use crate::paging::{Age, Window};
use crate::{Caller, Page};

pub async fn get_agent(caller: &Caller, input: GetAgent) -> ApiResult<Agent> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    Ok(agent.shown_to(&member))
}

pub async fn get_own_agent(caller: &Caller, _: GetOwnAgent) -> ApiResult<Agent> {
    let id = caller.agent_id().ok_or_else(|| ErrorCode::Unauthenticated.because("This route needs an agent's key"))?;
    get_agent(caller, GetAgent { id: id.into(), company_id: None }).await
}

pub async fn list_agents(caller: &Caller, input: ListAgents) -> ApiResult<Page<Agent>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, Age::start(Direction::Asc))?;
    let records = sqlx::query_as!(
        AgentRecord,
        "SELECT * FROM agents WHERE company_id = $1 AND status <> 'terminated' AND (created_at, id) > ($2, $3)
         ORDER BY created_at, id LIMIT $4 OFFSET $5",
        member.company_id(),
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    let agents = records.into_iter().map(|record| record.shown_to(&member)).collect();
    Ok(window.page(agents, |agent| Age::new(agent.created_at, agent.id)))
}
