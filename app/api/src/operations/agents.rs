use foldback_model::*;

operations! {
    /// Hire an agent. It waits for the board's approval if the company asks for that.
    POST "/companies/{companyId}/agent-hires" 201 agents::hire_agent(HireAgent) -> Hire;
    /// List a company's agents, oldest first, leaving out terminated ones.
    GET "/companies/{companyId}/agents" 200 agents::list_agents(ListAgents) -> Vec<Agent>;
    /// Read the calling agent.
    GET "/agents/me" 200 agents::get_own_agent(GetOwnAgent) -> Agent;
    /// Read an agent.
    GET "/agents/{id}" 200 agents::get_agent(GetAgent) -> Agent;

    /// Make a key with which the agent acts for you.
    POST "/agents/{id}/keys" 201 agents::create_agent_key(CreateAgentKey) -> NewAgentKey;
    /// List an agent's keys, newest first.
    GET "/agents/{id}/keys" 200 agents::list_agent_keys(ListAgentKeys) -> Vec<AgentKey>;
    /// Revoke an agent's key. For the person whom it acts for, and for admins.
    DELETE "/agents/{id}/keys/{keyId}" 200 agents::revoke_agent_key(RevokeAgentKey) -> Done;
}
