-- What agents spend, and what happens when it is too much. Months are those of UTC.

CREATE FUNCTION month_of(moment timestamptz) RETURNS date
LANGUAGE sql IMMUTABLE RETURN date_trunc('month', moment AT TIME ZONE 'UTC')::date;

-- Spending outlives the task, project and run that it names.
CREATE TABLE cost_events (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    agent_id            uuid NOT NULL,
    issue_id            uuid,
    project_id          uuid,
    heartbeat_run_id    uuid,
    provider            text NOT NULL,
    model               text NOT NULL,
    cost_cents          integer NOT NULL,
    input_tokens        integer NOT NULL,
    cached_input_tokens integer NOT NULL,
    output_tokens       integer NOT NULL,
    occurred_at         timestamptz NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX cost_events_by_run ON cost_events (heartbeat_run_id) WHERE heartbeat_run_id IS NOT NULL;
CREATE INDEX cost_events_by_issue ON cost_events (issue_id) WHERE issue_id IS NOT NULL;

-- The events summed as they are written, so that budgets and charts cost the same however many there are.
CREATE TABLE daily_costs (
    company_id          uuid NOT NULL,
    day                 date NOT NULL,
    agent_id            uuid NOT NULL,
    cost_cents          bigint NOT NULL,
    input_tokens        bigint NOT NULL,
    cached_input_tokens bigint NOT NULL,
    output_tokens       bigint NOT NULL,
    PRIMARY KEY (company_id, day, agent_id),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id)
);

CREATE VIEW this_months_costs AS
    SELECT * FROM daily_costs WHERE day >= month_of(now()) AND day < month_of(now()) + interval '1 month';

-- Each limit that is set, and what has been spent against it. A company's has no agent.
CREATE VIEW budgets AS
    SELECT company_id, agent_id, amount, (
        SELECT coalesce(sum(cost_cents), 0)::bigint FROM this_months_costs c
        WHERE c.company_id = limits.company_id AND c.agent_id = coalesce(limits.agent_id, c.agent_id)
    ) AS spent
    FROM (
        SELECT id, NULL::uuid, budget_monthly_cents FROM companies
        UNION ALL SELECT company_id, id, budget_monthly_cents FROM agents WHERE status <> 'terminated'
    ) limits (company_id, agent_id, amount) WHERE amount > 0;

CREATE VIEW runnable_agents AS
    SELECT id, company_id, runtime_config -> 'heartbeat' AS heartbeat FROM agents a
    WHERE status IN ('active', 'idle', 'running', 'error') AND NOT EXISTS (
        SELECT FROM budgets b WHERE b.company_id = a.company_id AND coalesce(b.agent_id, a.id) = a.id AND spent >= amount OFFSET 0
    );

ALTER TABLE agents ADD pause_reason text;

-- Open for as long as its approval is undecided.
CREATE TABLE budget_incidents (
    id              uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id      uuid NOT NULL,
    agent_id        uuid,
    approval_id     uuid NOT NULL UNIQUE,
    amount_limit    integer NOT NULL,
    amount_observed bigint NOT NULL,
    created_at      timestamptz NOT NULL DEFAULT now(),
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, approval_id) REFERENCES approvals (company_id, id)
);
CREATE INDEX budget_incidents_by_company ON budget_incidents (company_id, created_at);
