-- An agent's reasons count only while the people who gave them trust its steering.

-- The part of a configuration that decides where an agent's input goes, and what it does with it.
CREATE FUNCTION steering_of(config jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE RETURN jsonb_build_object(
    'adapterType', config -> 'adapterType',
    'adapterConfig', config -> 'adapterConfig',
    'capabilities', config -> 'capabilities',
    'runtimeConfig', (config -> 'runtimeConfig') - 'heartbeat'
);

CREATE FUNCTION destination_of(steering jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN jsonb_build_array(steering -> 'adapterType', steering #> '{adapterConfig,url}', steering #> '{adapterConfig,command}');

DROP VIEW adapter_changes;

CREATE VIEW agent_changes AS
    SELECT id, agent_id, revision_number, created_at, changed_by_agent_id,
        coalesce(changed_by_user_id, on_behalf_of_user_id) AS user_id,
        steering_of(before_snapshot) <> steering_of(after_snapshot) AS of_steering,
        before_snapshot #> '{runtimeConfig,heartbeat}' IS DISTINCT FROM after_snapshot #> '{runtimeConfig,heartbeat}' AS of_timer
    FROM agent_config_revisions;

-- Whom each agent's timer acts for, and since when.
CREATE VIEW timers AS
    SELECT a.company_id, a.id AS agent_id, latest.user_id, latest.created_at
    FROM (SELECT company_id, id, runtime_config -> 'heartbeat' AS heartbeat FROM agents) a, LATERAL (
        SELECT user_id, created_at FROM agent_changes WHERE agent_id = a.id AND (of_steering OR of_timer)
        ORDER BY created_at DESC LIMIT 1
    ) latest
    WHERE heartbeat -> 'enabled' = 'true';

-- The timers of those who have left could not fire.
WITH stranded AS (
    SELECT id, config_of(agents) AS config FROM agents JOIN timers t ON t.agent_id = id
    WHERE status NOT IN ('pending_approval', 'terminated') AND user_id IS NOT NULL
        AND NOT EXISTS (SELECT FROM active_memberships m WHERE m.company_id = t.company_id AND m.user_id = t.user_id)
), stopped AS (
    UPDATE agents SET runtime_config = jsonb_set(runtime_config, '{heartbeat,enabled}', 'false'), revision_number = revision_number + 1
    FROM stranded WHERE agents.id = stranded.id
    RETURNING company_id, agents.id, revision_number, stranded.config AS before, config_of(agents) AS after
)
INSERT INTO agent_config_revisions (company_id, agent_id, revision_number, source, reason, before_snapshot, after_snapshot)
SELECT company_id, id, revision_number, 'patch', 'The person whom its timer acted for has left.', before, after FROM stopped;
SET CONSTRAINTS ALL IMMEDIATE;

CREATE TABLE agent_trust (
    agent_id        uuid NOT NULL REFERENCES agents,
    user_id         text NOT NULL,
    steering        jsonb NOT NULL,
    -- Set while the agent's steering differs.
    suspended_at    timestamptz,
    -- The last revision before that, to roll back to.
    revision_number integer,
    PRIMARY KEY (agent_id, user_id)
);
CREATE INDEX agent_trust_suspended ON agent_trust (user_id) WHERE suspended_at IS NOT NULL;

-- Set where someone other than the giver has come to answer for an agent's reason.
ALTER TABLE access_reasons ADD adopted_by_user_id text;

CREATE INDEX access_reasons_by_end ON access_reasons (expires_at)
    WHERE expires_at IS NOT NULL AND revoked_at IS NULL AND user_id IS NOT NULL AND source <> 'assignee';

CREATE OR REPLACE VIEW live_reasons AS
    SELECT id, company_id, issue_id, project_id, scope_id, user_id, agent_id, source, granted_by_user_id, created_at,
        expires_at, revoked_at,
        CASE WHEN agent_id IS NOT NULL THEN coalesce(adopted_by_user_id, granted_by_user_id) END AS sponsor_user_id,
        EXISTS (
            SELECT FROM agent_trust t
            WHERE t.agent_id = r.agent_id AND t.user_id = coalesce(adopted_by_user_id, granted_by_user_id) AND suspended_at IS NOT NULL
            OFFSET 0
        ) AS suspended
    FROM access_reasons r
    WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > statement_timestamp());

DROP VIEW named_reasons;
CREATE VIEW named_reasons AS
    SELECT r.*, CASE WHEN r.user_id IS NULL THEN 'agent' ELSE 'user' END::subject_type AS subject_type,
        coalesce(r.user_id, r.agent_id::text) AS subject_id, coalesce(u.name, a.name) AS subject_name
    FROM live_reasons r
    LEFT JOIN active_memberships m ON m.company_id = r.company_id AND m.user_id = r.user_id
    LEFT JOIN users u ON u.id = m.user_id
    LEFT JOIN working_agents a ON a.id = r.agent_id
    WHERE u.id IS NOT NULL OR a.id IS NOT NULL;

-- Those that keep a working agent from something now. A reason on open work is dormant anyway.
CREATE VIEW suspended_reasons AS
    SELECT r.id, a.company_id, t.agent_id, r.scope_id, t.user_id AS sponsor_user_id, t.suspended_at
    FROM agent_trust t JOIN working_agents a ON a.id = t.agent_id
    JOIN live_reasons r ON r.agent_id = t.agent_id AND r.sponsor_user_id = t.user_id
    WHERE t.suspended_at IS NOT NULL AND 'private' = coalesce(
        (SELECT visibility FROM issues WHERE id = r.scope_id),
        (SELECT visibility FROM projects WHERE id = r.scope_id)
    );

-- The predicate. An agent's suspended reasons do not count.
CREATE OR REPLACE FUNCTION admits(scopes uuid[], reader_user text, reader_agent uuid) RETURNS SETOF boolean
LANGUAGE sql STABLE AS $$
    SELECT true WHERE cardinality(scopes) = 0 OR (
        EXISTS (
            SELECT FROM (SELECT unnest(scopes)) scope (id),
                LATERAL (SELECT FROM live_reasons r WHERE r.user_id = reader_user AND r.scope_id = scope.id OFFSET 0) r
        ) AND (reader_agent IS NULL OR EXISTS (
            SELECT FROM (SELECT unnest(scopes)) scope (id), LATERAL (
                SELECT FROM live_reasons r WHERE r.agent_id = reader_agent AND r.scope_id = scope.id AND NOT r.suspended OFFSET 0
            ) r
        ))
    )
$$;

INSERT INTO agent_trust (agent_id, user_id, steering)
SELECT a.id, sponsor_user_id, steering_of(config_of(a))
FROM (SELECT DISTINCT agent_id, sponsor_user_id FROM live_reasons WHERE sponsor_user_id IS NOT NULL) r JOIN agents a ON a.id = agent_id;

CREATE FUNCTION trust_on_first_use() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sponsor text := coalesce(NEW.adopted_by_user_id, NEW.granted_by_user_id);
BEGIN
    IF sponsor IS NOT NULL AND NOT EXISTS (SELECT FROM agent_trust WHERE agent_id = NEW.agent_id AND user_id = sponsor) THEN
        INSERT INTO agent_trust (agent_id, user_id, steering)
        SELECT id, sponsor, steering_of(config_of(agents)) FROM agents WHERE id = NEW.agent_id ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END
$$;
CREATE TRIGGER access_reasons_start_trust AFTER INSERT ON access_reasons FOR EACH ROW
    WHEN (NEW.agent_id IS NOT NULL) EXECUTE FUNCTION trust_on_first_use();

-- The agent's revision when the run started.
ALTER TABLE runs ADD agent_revision integer;

-- A token went wherever the steering of its day sent it. Whoever holds it must not gain by trust in another steering.
CREATE FUNCTION void_older_tokens() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE runs r SET token_hash = NULL FROM agent_config_revisions started
    WHERE r.agent_id = NEW.agent_id AND r.status = 'running'
        AND (started.company_id, started.agent_id, started.revision_number) = (r.company_id, r.agent_id, r.agent_revision)
        AND steering_of(started.after_snapshot) <> NEW.steering;
    RETURN NULL;
END
$$;
CREATE TRIGGER first_trust_voids_tokens AFTER INSERT ON agent_trust FOR EACH ROW
    WHEN (NEW.suspended_at IS NULL) EXECUTE FUNCTION void_older_tokens();
CREATE TRIGGER renewed_trust_voids_tokens AFTER UPDATE ON agent_trust FOR EACH ROW
    WHEN (NEW.suspended_at IS NULL AND (OLD.suspended_at IS NOT NULL OR destination_of(OLD.steering) <> destination_of(NEW.steering)))
    EXECUTE FUNCTION void_older_tokens();

-- What needs the secret key is done by the next server that starts, which then deletes the row.
CREATE TABLE pending_upgrades (name text PRIMARY KEY);
INSERT INTO pending_upgrades SELECT 'encrypt_named_secrets' WHERE EXISTS (SELECT FROM agents);
