use foldback_api::{get_agent, list_agent_keys};
use foldback_model::{Agent, AgentKey, ApiResult, Choice, GetAgent, ListAgentKeys, Workspace};
use leptos::prelude::*;

use super::keys;
use crate::components::Heading;
use crate::page::{Address, page, workspace_of};

#[component]
pub fn AgentPage() -> impl IntoView {
    page(load, move |workspace, (agent, keys): (Agent, _), _| {
        let keys = keys::view(workspace, &agent, keys);
        view! { <Heading title=agent.name><span class="badge">{agent.status.label()}</span></Heading> {keys} }
            .into_any()
    })
}

async fn load(address: Address) -> ApiResult<(Workspace, (Agent, Vec<AgentKey>))> {
    let agent = get_agent(GetAgent { id: address.segment("id", "Agent")?, company_id: None }).await?;
    let keys = ListAgentKeys { id: agent.id.into(), company_id: None, limit: None, offset: None, cursor: None };
    let (workspace, keys) = futures::try_join!(workspace_of(agent.company_id), list_agent_keys(keys))?;
    Ok((workspace, (agent, keys)))
}
