-- Work goes on after a run that did not finish it.

ALTER TYPE run_wait ADD VALUE 'retry';
ALTER TYPE run_wait ADD VALUE 'rate_limit';

ALTER TABLE runs
    ADD not_before timestamptz,
    -- How many runs in a row have failed at this wake.
    ADD attempt integer NOT NULL DEFAULT 0,
    -- The run whose wake this one repeats.
    ADD retry_of_run_id uuid,
    -- The run was told to slow down, so none of its agent's runs starts before this.
    ADD rate_limited_until timestamptz;
CREATE INDEX runs_by_earlier_run ON runs (retry_of_run_id) WHERE retry_of_run_id IS NOT NULL;
CREATE INDEX runs_rate_limited ON runs (agent_id, rate_limited_until) WHERE rate_limited_until IS NOT NULL;

-- The running runs that have written something. It has no key, so that a run's writes never wait for each other here.
CREATE TABLE run_writes (
    company_id uuid NOT NULL,
    run_id     uuid NOT NULL
);
CREATE INDEX run_writes_by_run ON run_writes (run_id);

CREATE TYPE wake_obstacle AS ENUM ('hold', 'access', 'wake_limit', 'settings', 'not_wakeable', 'given_up');

-- Wakes that no run has answered, and that are not in the queue.
CREATE TABLE kept_wakes (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id  uuid NOT NULL,
    agent_id    uuid NOT NULL,
    user_id     text NOT NULL,
    issue_id    uuid,
    obstacle    wake_obstacle NOT NULL,
    source      wake_source NOT NULL,
    reason      text NOT NULL,
    context     jsonb NOT NULL,
    -- Wakes with the same digest merge, as they do in the queue.
    digest      text NOT NULL,
    -- The run that it had, if it got that far.
    run_id      uuid,
    kept_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE UNIQUE INDEX kept_wakes_once ON kept_wakes (agent_id, user_id, issue_id, digest) NULLS NOT DISTINCT;
CREATE INDEX kept_wakes_by_issue ON kept_wakes (issue_id);
CREATE INDEX kept_wakes_by_obstacle ON kept_wakes (company_id, obstacle, agent_id);
