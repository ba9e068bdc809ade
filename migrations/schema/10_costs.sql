-- What was spent, and the budgets that limit it.

CREATE OR REPLACE VIEW this_months_costs AS
    SELECT * FROM daily_costs WHERE day >= month_of(now()) AND day < month_of(now()) + interval '1 month';

-- The runs of engines with no model connection. They spend, but leave no cost events.
CREATE OR REPLACE VIEW unmetered_runs AS
    SELECT id, company_id, agent_id, issue_id, started_at FROM runs
    WHERE adapter_type = 'acp' AND connection_id IS NULL AND started_at IS NOT NULL;

-- Whether the agent has made calls this month whose cost is not known.
CREATE OR REPLACE FUNCTION has_unmetered_this_month(company uuid, agent uuid) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (SELECT FROM this_months_costs WHERE agent_id = agent AND has_unmetered) OR EXISTS (
        SELECT FROM unmetered_runs WHERE company_id = company AND agent_id = agent AND started_at >= date_trunc('month', now(), 'UTC')
    );
END
$$;

-- A period runs from `since`, and up to but not including `until`. Its whole days of UTC come from their sums, and only
-- the hours before and after them from single events.
CREATE OR REPLACE FUNCTION first_whole_day(since timestamptz) RETURNS date LANGUAGE sql IMMUTABLE
RETURN ((since AT TIME ZONE 'UTC') + interval '23:59:59.999999')::date;

CREATE OR REPLACE FUNCTION events_outside_whole_days(company uuid, since timestamptz, until timestamptz) RETURNS SETOF cost_events
LANGUAGE sql STABLE AS $$
    WITH whole_days (begin_at, end_at) AS NOT MATERIALIZED (
        SELECT first_whole_day(since)::timestamp AT TIME ZONE 'UTC', date_trunc('day', until, 'UTC')
    )
    SELECT e.* FROM cost_events e, whole_days
    WHERE company_id = company AND occurred_at >= since AND occurred_at < least(begin_at, until)
    UNION ALL
    SELECT e.* FROM cost_events e, whole_days
    WHERE company_id = company AND occurred_at >= greatest(begin_at, end_at) AND occurred_at < until
$$;

-- A period's spending by day and agent, in rows that are yet to be added up.
CREATE OR REPLACE FUNCTION costs_between(company uuid, since timestamptz, until timestamptz) RETURNS SETOF daily_costs
LANGUAGE sql STABLE AS $$
    SELECT * FROM daily_costs
    WHERE company_id = company AND day >= first_whole_day(since) AND day < (until AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT company_id, (occurred_at AT TIME ZONE 'UTC')::date, agent_id,
        coalesce(cost_cents, 0), input_tokens, cached_input_tokens, output_tokens, cost_cents IS NULL
    FROM events_outside_whole_days(company, since, until)
    UNION ALL
    SELECT company_id, (started_at AT TIME ZONE 'UTC')::date, agent_id, 0, 0, 0, 0, true
    FROM unmetered_runs WHERE company_id = company AND started_at >= since AND started_at < until
$$;

-- The same by work and model. It names hidden work too, so its callers apply the predicate. An unmetered run has no
-- provider and no model here.
CREATE OR REPLACE FUNCTION work_costs_between(company uuid, since timestamptz, until timestamptz) RETURNS SETOF daily_work_costs
LANGUAGE sql STABLE AS $$
    SELECT * FROM daily_work_costs
    WHERE company_id = company AND day >= first_whole_day(since) AND day < (until AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT company_id, (occurred_at AT TIME ZONE 'UTC')::date, issue_id, project_id, coalesce(reported_by_run_id, heartbeat_run_id),
        left(provider, 200), left(model, 200), coalesce(cost_cents, 0), input_tokens, cached_input_tokens, output_tokens, cost_cents IS NULL
    FROM events_outside_whole_days(company, since, until)
    UNION ALL
    SELECT company_id, (started_at AT TIME ZONE 'UTC')::date, issue_id, NULL, id, NULL, NULL, 0, 0, 0, 0, true
    FROM unmetered_runs WHERE company_id = company AND started_at >= since AND started_at < until
$$;

-- Each limit that is set, and what has been spent against it. A company's has no agent.
CREATE OR REPLACE VIEW budgets AS
    SELECT company_id, agent_id, amount, CASE
        WHEN agent_id IS NULL THEN (SELECT coalesce(sum(cost_cents), 0) FROM this_months_costs WHERE company_id = limits.company_id)
        ELSE (SELECT coalesce(sum(cost_cents), 0) FROM this_months_costs WHERE agent_id = limits.agent_id)
    END AS spent
    FROM (
        SELECT id, NULL::uuid, budget_monthly_cents FROM companies
        UNION ALL SELECT company_id, id, budget_monthly_cents FROM agents WHERE status NOT IN ('pending_approval', 'terminated')
    ) limits (company_id, agent_id, amount) WHERE amount > 0;

CREATE OR REPLACE VIEW open_budget_incidents AS
    SELECT i.* FROM budget_incidents i JOIN approvals a ON a.id = approval_id WHERE a.status IN ('pending', 'revision_requested');

-- The budgets that the board has chosen not to raise this month.
CREATE OR REPLACE VIEW kept_budgets AS
    SELECT i.company_id, i.agent_id, i.amount_limit FROM budget_incidents i JOIN approvals a ON a.id = approval_id
    WHERE a.status = 'rejected' AND month_of(a.decided_at) = month_of(now());
