-- Agents, their keys, and the approvals that hire them.

CREATE TYPE agent_role AS ENUM (
    'ceo', 'cto', 'cmo', 'cfo', 'security', 'engineer', 'designer', 'pm', 'qa', 'devops', 'researcher', 'general'
);
CREATE TYPE agent_status AS ENUM ('active', 'paused', 'idle', 'running', 'error', 'pending_approval', 'terminated');
CREATE TYPE approval_type AS ENUM (
    'hire_agent', 'approve_ceo_strategy', 'budget_override_required', 'request_board_approval'
);
CREATE TYPE approval_status AS ENUM ('pending', 'revision_requested', 'approved', 'rejected', 'cancelled');

CREATE TABLE agents (
    id                   uuid PRIMARY KEY,
    company_id           uuid NOT NULL REFERENCES companies,
    name                 text NOT NULL,
    url_key              text NOT NULL,
    role                 agent_role NOT NULL,
    title                text,
    icon                 text,
    status               agent_status NOT NULL,
    reports_to           uuid,
    capabilities         text,
    adapter_type         text NOT NULL,
    adapter_config       jsonb NOT NULL,
    runtime_config       jsonb NOT NULL,
    budget_monthly_cents integer NOT NULL,
    can_create_agents    boolean NOT NULL,
    can_assign_tasks     boolean NOT NULL,
    metadata             jsonb,
    created_at           timestamptz NOT NULL DEFAULT now(),
    updated_at           timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, reports_to) REFERENCES agents (company_id, id)
);
CREATE UNIQUE INDEX agents_by_url_key ON agents (company_id, url_key) WHERE status <> 'terminated';

CREATE VIEW working_agents AS
    SELECT id, company_id, name, role, can_create_agents, can_assign_tasks
    FROM agents WHERE status NOT IN ('pending_approval', 'terminated');

CREATE TABLE agent_keys (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    agent_id            uuid NOT NULL,
    token_hash          bytea NOT NULL UNIQUE,
    name                text NOT NULL,
    responsible_user_id text NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),
    last_used_at        timestamptz,
    revoked_at          timestamptz,
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships
);
CREATE INDEX agent_keys_by_agent ON agent_keys (agent_id, created_at);

CREATE TABLE approvals (
    id                    uuid PRIMARY KEY,
    company_id            uuid NOT NULL REFERENCES companies,
    type                  approval_type NOT NULL,
    status                approval_status NOT NULL DEFAULT 'pending',
    payload               jsonb NOT NULL,
    hired_agent_id        uuid UNIQUE,
    requested_by_agent_id uuid,
    requested_by_user_id  text,
    decision_note         text,
    decided_by_user_id    text,
    decided_at            timestamptz,
    created_at            timestamptz NOT NULL DEFAULT now(),
    updated_at            timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, hired_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, requested_by_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, requested_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, decided_by_user_id) REFERENCES memberships
);
CREATE INDEX approvals_by_age ON approvals (company_id, created_at, id);
