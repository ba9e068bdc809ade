-- The adapter settings with which agents have worked in workspace $1, with their secrets still encrypted.
SELECT DISTINCT agent_id AS "agent_id!: AgentId", after_snapshot -> 'adapterConfig' AS "config!"
FROM (
    SELECT DISTINCT r.company_id, r.agent_id, r.agent_revision
    FROM workspace_operations o JOIN runs r ON r.id = o.run_id WHERE o.workspace_id = $1
) used JOIN agent_config_revisions USING (company_id, agent_id)
-- A run from before revisions were recorded on runs may have had any of them.
WHERE (agent_revision IS NULL OR revision_number = agent_revision) AND after_snapshot ? 'adapterConfig'
