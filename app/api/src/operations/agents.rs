use foldback_model::agents::{Agent, AgentKey, AgentPath, AgentTrust, ConfigDiff, ConfigRevision, ConfirmTrust, CreateAgentKey, DiffConfig, DroppedSecrets, GetOrg, GetTrust, ListAgentKeys, ListAgents, ListRevisions, NewAgentKey, OrgNode, RevisionPath, RevokeAgentKey, RollBack, RosterEntry, UpdateAgent, UpdatePermissions};
use foldback_model::{Done};

operations! {
    tag "agents":

    /// Read the org chart.
    GET "/companies/{companyId}/org" 200
        agents::get_org(GetOrg) -> Vec<OrgNode>;
    /// List all of a company's agents without their settings, terminated ones too.
    GET "/companies/{companyId}/roster" 200
        agents::get_roster(GetOrg) -> Vec<RosterEntry>, internal;
    /// List a company's agents, oldest first, leaving out terminated ones.
    GET "/companies/{companyId}/agents" 200
        agents::list_agents(ListAgents) -> Vec<Agent>, tool;
    /// Read an agent with its settings. For people, the CEO and the agent itself.
    GET "/agents/{id}/configuration" 200
        agents::get_agent_configuration(AgentPath) -> Agent;
    /// Change an agent. For the board and the CEO, and, but for its protected fields, for the agent itself.
    PATCH "/agents/{id}" 200
        agents::update_agent(UpdateAgent) -> Agent;
    /// Learn which secrets a change of an agent would drop. For the board.
    POST "/agents/{id}/dropped-secrets" 200
        agents::preview_dropped_secrets(UpdateAgent) -> DroppedSecrets, internal;
    /// Change an agent's permissions. For the board and the CEO.
    PATCH "/agents/{id}/permissions" 200
        agents::update_agent_permissions(UpdatePermissions) -> Agent;
    /// Pause an agent. For the board and the CEO.
    POST "/agents/{id}/pause" 200
        agents::pause_agent(AgentPath) -> Agent;
    /// Resume an agent. For the board and the CEO.
    POST "/agents/{id}/resume" 200
        agents::resume_agent(AgentPath) -> Agent;
    /// End an agent and its keys for good. A pending hire is cancelled. For the board and the CEO.
    POST "/agents/{id}/terminate" 200
        agents::terminate_agent(AgentPath) -> Agent;
    /// Always refused with 409, because an agent's history is kept. Terminate it instead.
    DELETE "/agents/{id}" 200
        agents::delete_agent(AgentPath) -> Done;

    /// List an agent's revisions, newest first.
    GET "/agents/{id}/config-revisions" 200
        agents::list_config_revisions(ListRevisions) -> Vec<ConfigRevision>;
    /// Read a revision.
    GET "/agents/{id}/config-revisions/{revisionId}" 200
        agents::get_config_revision(RevisionPath) -> ConfigRevision;
    /// Compare any two revisions, by their numbers.
    GET "/agents/{id}/config-diff" 200
        agents::diff_config(DiffConfig) -> ConfigDiff, heavy_read;
    /// Learn what a rollback would change. `from` is the `expectedRevision` that makes it change exactly that.
    GET "/agents/{id}/config-revisions/{revisionId}/rollback" 200
        agents::preview_rollback(RevisionPath) -> ConfigDiff, heavy_read;
    /// Restore the configuration that a revision left, as a new revision. Permissions stay as they are.
    POST "/agents/{id}/config-revisions/{revisionId}/rollback" 200
        agents::roll_back_config(RollBack) -> Agent;

    /// Say whether a change of an agent's steering waits for you, and how it differs from what was trusted.
    GET "/agents/{id}/trust" 200
        agents::get_agent_trust(GetTrust) -> AgentTrust;
    /// Confirm an agent's steering, for the access that you sponsor or manage.
    POST "/agents/{id}/trust" 200
        agents::trust_agent(ConfirmTrust) -> AgentTrust;
    /// Make a key with which the agent acts for you.
    POST "/agents/{id}/keys" 201
        agents::create_agent_key(CreateAgentKey) -> NewAgentKey;
    /// List an agent's keys, newest first.
    GET "/agents/{id}/keys" 200
        agents::list_agent_keys(ListAgentKeys) -> Vec<AgentKey>;
    /// Revoke an agent's key. For the person whom it acts for, and for admins.
    DELETE "/agents/{id}/keys/{keyId}" 200
        agents::revoke_agent_key(RevokeAgentKey) -> Done;
}
