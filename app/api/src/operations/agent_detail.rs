use foldback_model::agents::{AgentDetail, AgentPath, GetOwnAgent};

operations! {
    tag "agents":

    /// Read the calling agent.
    GET "/agents/me" 200
        agent_detail::get_own_agent(GetOwnAgent) -> AgentDetail;
    /// Read an agent.
    GET "/agents/{id}" 200
        agent_detail::get_agent(AgentPath) -> AgentDetail, tool;
}
