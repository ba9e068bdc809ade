-- Every configuration that an agent has had.

CREATE TYPE revision_source AS ENUM ('create', 'patch', 'permissions', 'rollback', 'resubmit');

ALTER TABLE agents ADD revision_number integer NOT NULL DEFAULT 0;

-- Secrets are encrypted here as they are in the row.
CREATE FUNCTION config_of(a agents) RETURNS jsonb LANGUAGE sql STABLE RETURN jsonb_build_object(
    'name', a.name, 'role', a.role, 'title', a.title, 'icon', a.icon, 'reportsTo', a.reports_to,
    'capabilities', a.capabilities, 'adapterType', a.adapter_type, 'adapterConfig', a.adapter_config,
    'runtimeConfig', a.runtime_config, 'budgetMonthlyCents', a.budget_monthly_cents, 'metadata', a.metadata,
    'permissions', jsonb_build_object('canCreateAgents', a.can_create_agents, 'canAssignTasks', a.can_assign_tasks)
);

CREATE TABLE agent_config_revisions (
    id                           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id                   uuid NOT NULL,
    agent_id                     uuid NOT NULL,
    revision_number              integer NOT NULL,
    source                       revision_source NOT NULL,
    reason                       text,
    changed_by_agent_id          uuid,
    changed_by_user_id           text,
    on_behalf_of_user_id         text,
    run_id                       uuid,
    rolled_back_from_revision_id uuid REFERENCES agent_config_revisions,
    -- An empty object in revision 1.
    before_snapshot              jsonb NOT NULL,
    after_snapshot               jsonb NOT NULL,
    created_at                   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at                   timestamptz NOT NULL GENERATED ALWAYS AS (created_at) STORED,
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, changed_by_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, changed_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, on_behalf_of_user_id) REFERENCES memberships
);
CREATE UNIQUE INDEX agent_config_revisions_by_number
    ON agent_config_revisions (company_id, agent_id, revision_number DESC);
CREATE INDEX agent_config_revisions_by_age ON agent_config_revisions (agent_id, created_at DESC);

INSERT INTO agent_config_revisions (company_id, agent_id, revision_number, source, before_snapshot, after_snapshot, created_at)
SELECT company_id, id, 1, 'create', '{}', config_of(agents), created_at FROM agents;
UPDATE agents SET revision_number = 1;

-- No code path, and no hand-written UPDATE, can commit a configuration that the ledger does not end with.
CREATE FUNCTION require_revision() RETURNS trigger LANGUAGE plpgsql AS $$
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
CREATE CONSTRAINT TRIGGER agents_need_a_revision AFTER INSERT OR UPDATE ON agents
    DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION require_revision();

CREATE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE '% is append-only', TG_TABLE_NAME;
END
$$;
CREATE TRIGGER agent_config_revisions_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON agent_config_revisions
    EXECUTE FUNCTION refuse_rewrite();

-- Names the key that stored secrets are encrypted with, so that a server with another one notices.
CREATE TABLE secret_key_in_use (
    only_row    boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    fingerprint text NOT NULL
);
