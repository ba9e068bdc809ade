-- An agent's configuration, its ledger of revisions, and people's trust in it.

-- Secrets are encrypted here as they are in the row.
CREATE OR REPLACE FUNCTION config_of(a agents) RETURNS jsonb LANGUAGE sql STABLE RETURN jsonb_build_object(
    'name', a.name, 'role', a.role, 'title', a.title, 'icon', a.icon, 'reportsTo', a.reports_to,
    'capabilities', a.capabilities, 'adapterType', a.adapter_type, 'adapterConfig', a.adapter_config,
    'runtimeConfig', a.runtime_config, 'budgetMonthlyCents', a.budget_monthly_cents, 'metadata', a.metadata,
    'permissions', jsonb_build_object('canCreateAgents', a.can_create_agents, 'canAssignTasks', a.can_assign_tasks)
);

-- No code path, and no hand-written UPDATE, can commit a configuration that the ledger does not end with.
CREATE OR REPLACE FUNCTION require_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NOT EXISTS (
        SELECT FROM agents a, LATERAL (
            SELECT revision_number, after_snapshot FROM agent_config_revisions
            WHERE company_id = a.company_id AND agent_id = a.id ORDER BY revision_number DESC LIMIT 1
        ) latest
        WHERE a.id = NEW.id AND latest.revision_number = a.revision_number AND latest.after_snapshot = config_of(a)
    ) THEN
        RAISE 'the configuration of agent % changed without a revision', NEW.id;
    END IF;
    RETURN NULL;
END
$$;

DROP TRIGGER IF EXISTS agents_need_a_revision ON agents;
CREATE CONSTRAINT TRIGGER agents_need_a_revision AFTER INSERT OR UPDATE ON agents
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION require_revision();

CREATE OR REPLACE TRIGGER agent_config_revisions_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON agent_config_revisions
    EXECUTE FUNCTION refuse_rewrite();

-- The part of a configuration that decides where an agent's input goes, and what it does with it.
CREATE OR REPLACE FUNCTION steering_of(config jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE RETURN jsonb_build_object(
    'adapterType', config -> 'adapterType',
    'adapterConfig', config -> 'adapterConfig',
    'capabilities', config -> 'capabilities',
    'runtimeConfig', (config -> 'runtimeConfig') - 'heartbeat'
);

CREATE OR REPLACE FUNCTION destination_of(steering jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_build_array(
    steering -> 'adapterType', steering #> '{adapterConfig,url}', steering #> '{adapterConfig,command}',
    steering #> '{adapterConfig,engine}', steering #> '{adapterConfig,connectionId}'
);

CREATE OR REPLACE VIEW agent_changes AS
    SELECT id, agent_id, revision_number, created_at, changed_by_agent_id,
        coalesce(changed_by_user_id, on_behalf_of_user_id) AS user_id,
        steering_of(before_snapshot) <> steering_of(after_snapshot) AS of_steering,
        before_snapshot #> '{runtimeConfig,heartbeat}' IS DISTINCT FROM after_snapshot #> '{runtimeConfig,heartbeat}' AS of_timer
    FROM agent_config_revisions;

-- Whom each agent's timer acts for, and since when.
CREATE OR REPLACE VIEW timers AS
    SELECT a.company_id, a.id AS agent_id, latest.user_id, latest.created_at
    FROM (SELECT company_id, id, runtime_config -> 'heartbeat' AS heartbeat FROM agents) a, LATERAL (
        SELECT user_id, created_at FROM agent_changes WHERE agent_id = a.id AND (of_steering OR of_timer)
        ORDER BY created_at DESC LIMIT 1
    ) latest
    WHERE heartbeat -> 'enabled' = 'true';

-- Records a sponsor's trust in the agent's present steering, unless they have used the agent before.
CREATE OR REPLACE FUNCTION start_trust(agent uuid, sponsor text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF sponsor IS NOT NULL AND NOT EXISTS (SELECT FROM agent_trust WHERE agent_id = agent AND user_id = sponsor) THEN
        INSERT INTO agent_trust (agent_id, user_id, steering)
        SELECT id, sponsor, steering_of(config_of(agents)) FROM agents WHERE id = agent ON CONFLICT DO NOTHING;
    END IF;
END
$$;

CREATE OR REPLACE FUNCTION trust_on_first_use() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM start_trust(NEW.agent_id, coalesce(NEW.adopted_by_user_id, NEW.granted_by_user_id));
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER access_reasons_start_trust AFTER INSERT ON access_reasons FOR EACH ROW
    WHEN (NEW.agent_id IS NOT NULL) EXECUTE FUNCTION trust_on_first_use();

-- A token went wherever the steering of its day sent it. Whoever holds it must not gain by trust in another steering.
CREATE OR REPLACE FUNCTION void_older_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE runs r SET token_hash = NULL FROM agent_config_revisions started
    WHERE r.agent_id = NEW.agent_id AND r.status = 'running'
        AND (started.company_id, started.agent_id, started.revision_number) = (r.company_id, r.agent_id, r.agent_revision)
        AND steering_of(started.after_snapshot) <> NEW.steering;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER first_trust_voids_tokens AFTER INSERT ON agent_trust FOR EACH ROW
    WHEN (NEW.suspended_at IS NULL) EXECUTE FUNCTION void_older_tokens();

CREATE OR REPLACE TRIGGER renewed_trust_voids_tokens AFTER UPDATE ON agent_trust FOR EACH ROW
    WHEN (NEW.suspended_at IS NULL AND (OLD.suspended_at IS NOT NULL OR destination_of(OLD.steering) <> destination_of(NEW.steering)))
    EXECUTE FUNCTION void_older_tokens();
