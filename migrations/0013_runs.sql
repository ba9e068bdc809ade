-- Agents' runs, their records and their workspaces.

CREATE TYPE run_status AS ENUM ('queued', 'running', 'succeeded', 'interrupted', 'failed', 'cancelled', 'timed_out');
CREATE TYPE wake_source AS ENUM ('timer', 'assignment', 'on_demand', 'automation');
CREATE TYPE workspace_status AS ENUM ('active', 'archived');

-- The tasks that a reader of a run, a workspace or an operation must read. Rows are only ever added, and they
-- outlive their task: a need that nobody can meet is what makes a tombstone.
CREATE TABLE needs (
    company_id uuid NOT NULL REFERENCES companies,
    holder_id  uuid NOT NULL,
    issue_id   uuid NOT NULL,
    PRIMARY KEY (holder_id, issue_id)
);
CREATE TRIGGER needs_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON needs EXECUTE FUNCTION refuse_rewrite();

CREATE FUNCTION meets_needs(holder uuid, company uuid, reader_user text, reader_agent uuid) RETURNS SETOF boolean
LANGUAGE sql STABLE AS $$
    SELECT true WHERE NOT EXISTS (
        SELECT FROM needs WHERE holder_id = holder
            AND NOT EXISTS (SELECT FROM readable_issues(company, reader_user, reader_agent) WHERE id = needs.issue_id OFFSET 0)
        OFFSET 0
    )
$$;

CREATE TABLE execution_workspaces (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id      uuid NOT NULL REFERENCES companies,
    -- The top of the tasks that share it.
    source_issue_id uuid,
    name            text NOT NULL,
    status          workspace_status NOT NULL DEFAULT 'active',
    last_used_at    timestamptz NOT NULL DEFAULT now(),
    created_at      timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id)
);
CREATE INDEX execution_workspaces_by_source ON execution_workspaces (source_issue_id) WHERE status = 'active';
CREATE INDEX execution_workspaces_by_age ON execution_workspaces (company_id, created_at, id);

CREATE TABLE runs (
    id                  uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id          uuid NOT NULL,
    agent_id            uuid NOT NULL,
    responsible_user_id text NOT NULL,
    status              run_status NOT NULL DEFAULT 'queued',
    invocation_source   wake_source NOT NULL,
    trigger_detail      text,
    wake_reason         text NOT NULL,
    -- No foreign keys: a run whose task is deleted must not turn into a run without one.
    issue_id            uuid,
    -- The task that its new tasks are handed off from: its own, or a private one that it checked out.
    working_on_id       uuid,
    approval_id         uuid,
    context             jsonb NOT NULL,
    coalesced_count     integer NOT NULL DEFAULT 0,
    -- The first run of the wakes that led here since a person last acted, and how many steps away it is.
    chain_id            uuid NOT NULL,
    chain_depth         integer NOT NULL,
    adapter_type        text NOT NULL,
    workspace_id        uuid,
    token_hash          bytea UNIQUE,
    lease_ends_at       timestamptz,
    event_count         integer NOT NULL DEFAULT 0,
    log_bytes           bigint NOT NULL DEFAULT 0,
    exit_code           integer,
    signal              text,
    error               text,
    error_code          text,
    result              jsonb,
    stdout_excerpt      text,
    stderr_excerpt      text,
    started_at          timestamptz,
    finished_at         timestamptz,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, workspace_id) REFERENCES execution_workspaces (company_id, id)
);
-- Wakes coalesce only for the same user, or one person's wake would borrow another's authority.
CREATE UNIQUE INDEX runs_queued_once ON runs (agent_id, responsible_user_id, issue_id, approval_id) NULLS NOT DISTINCT
    WHERE status = 'queued';
CREATE INDEX runs_queued ON runs (agent_id, created_at) WHERE status = 'queued';
CREATE INDEX runs_running ON runs (agent_id) WHERE status = 'running';
CREATE INDEX runs_by_age ON runs (company_id, created_at, id);
CREATE INDEX runs_by_agent ON runs (agent_id, created_at, id);
CREATE INDEX runs_by_issue ON runs (issue_id, created_at, id) WHERE issue_id IS NOT NULL;
CREATE INDEX runs_by_chain ON runs (chain_id);
CREATE INDEX runs_failed ON runs (responsible_user_id, finished_at) WHERE status IN ('failed', 'timed_out', 'interrupted');

CREATE FUNCTION readable_runs(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF runs
LANGUAGE sql STABLE AS $$
    SELECT r.* FROM runs r, meets_needs(r.id, company, reader_user, reader_agent) WHERE r.company_id = company
$$;

CREATE TABLE run_events (
    company_id uuid NOT NULL,
    run_id     uuid NOT NULL,
    seq        integer NOT NULL,
    event_type text NOT NULL,
    level      text NOT NULL,
    message    text NOT NULL,
    payload    jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (run_id, seq),
    FOREIGN KEY (company_id, run_id) REFERENCES runs (company_id, id)
);

-- A run's log is its lines, one after another. Each is JSON, which can hold a NUL where text cannot.
CREATE TABLE run_log_lines (
    company_id uuid NOT NULL,
    run_id     uuid NOT NULL,
    end_offset bigint NOT NULL,
    line       text NOT NULL,
    PRIMARY KEY (run_id, end_offset),
    FOREIGN KEY (company_id, run_id) REFERENCES runs (company_id, id)
);

CREATE TABLE workspace_operations (
    id           uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id   uuid NOT NULL,
    workspace_id uuid NOT NULL,
    run_id       uuid,
    phase        text NOT NULL,
    succeeded    boolean NOT NULL,
    log          text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, workspace_id) REFERENCES execution_workspaces (company_id, id),
    FOREIGN KEY (company_id, run_id) REFERENCES runs (company_id, id)
);
CREATE INDEX workspace_operations_by_workspace ON workspace_operations (workspace_id, created_at, id);
CREATE INDEX workspace_operations_by_run ON workspace_operations (run_id);

-- A run's stored response follows the run, not a task.
ALTER TABLE assets ADD run_id uuid, ADD FOREIGN KEY (company_id, run_id) REFERENCES runs (company_id, id),
    ADD CHECK (run_id IS NULL OR issue_id IS NULL);
CREATE UNIQUE INDEX assets_by_run ON assets (run_id) WHERE run_id IS NOT NULL;

ALTER TABLE issues
    ADD checkout_run_id uuid,
    ADD origin_run_id uuid,
    -- Whom the wakes act for that nobody causes directly.
    ADD assigned_by_user_id text,
    ADD FOREIGN KEY (company_id, checkout_run_id) REFERENCES runs (company_id, id),
    ADD FOREIGN KEY (company_id, assigned_by_user_id) REFERENCES memberships;
CREATE INDEX issues_by_checkout ON issues (checkout_run_id) WHERE checkout_run_id IS NOT NULL;

ALTER TABLE issue_comments ADD created_by_run_id uuid;

-- An agent without a command or a URL works elsewhere, with a key, and nothing but a wake by hand starts it.
CREATE VIEW wakeable_agents AS
    SELECT id, company_id, adapter_type, runtime_config -> 'heartbeat' AS heartbeat FROM agents
    WHERE status NOT IN ('pending_approval', 'terminated')
        AND adapter_config ->> CASE adapter_type WHEN 'http' THEN 'url' ELSE 'command' END <> '';

CREATE VIEW open_blockers AS
    SELECT b.issue_id, b.blocker_id FROM issue_blockers b JOIN issues i ON i.id = b.blocker_id
    WHERE i.status NOT IN ('done', 'cancelled');
