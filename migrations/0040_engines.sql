-- What a run of an engine used, and what an agent remembers between runs.

-- As the agent's configuration named them when the run started. The connection may have been deleted since.
ALTER TABLE runs ADD engine text, ADD connection_id uuid, ADD model text;

-- A local agent lives on for its grace period after its run has ended. Its server renews this until it is gone.
ALTER TABLE runs ADD present_until timestamptz;
CREATE INDEX runs_present ON runs (workspace_id) WHERE present_until IS NOT NULL;

-- A folder that one agent keeps for one person and one task. Each run in it takes on the restrictions of the one
-- before, so those of the last run are the home's.
CREATE TABLE agent_homes (
    id           uuid PRIMARY KEY,
    company_id   uuid NOT NULL,
    agent_id     uuid NOT NULL,
    user_id      text NOT NULL,
    issue_id     uuid,
    last_run_id  uuid NOT NULL,
    -- The engine's own name for its conversation, what it was started as, and up to when it has been told of the task.
    session_id   text,
    session_of   text,
    told_until   timestamptz,
    last_used_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE NULLS NOT DISTINCT (agent_id, user_id, issue_id),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX agent_homes_by_company ON agent_homes (company_id);
