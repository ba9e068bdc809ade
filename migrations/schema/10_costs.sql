-- What was spent, and the budgets that limit it.

CREATE OR REPLACE VIEW this_months_costs AS
    SELECT * FROM daily_costs WHERE day >= month_of(now()) AND day < month_of(now()) + interval '1 month';

-- From `since`, and up to but not including `until`. Whole days of UTC come from their sums, and only the hours before
-- and after them from single events.
CREATE OR REPLACE FUNCTION costs_between(company uuid, since timestamptz, until timestamptz) RETURNS SETOF daily_costs
LANGUAGE sql STABLE AS $$
    WITH whole_days (begin_at, end_at) AS NOT MATERIALIZED (
        SELECT date_trunc('day', since + interval '23:59:59.999999', 'UTC'), date_trunc('day', until, 'UTC')
    ), events AS (
        SELECT e.* FROM cost_events e, whole_days
        WHERE company_id = company AND occurred_at >= since AND occurred_at < least(begin_at, until)
        UNION ALL
        SELECT e.* FROM cost_events e, whole_days
        WHERE company_id = company AND occurred_at >= greatest(begin_at, end_at) AND occurred_at < until
    )
    SELECT d.* FROM daily_costs d, whole_days
    WHERE company_id = company AND day >= (begin_at AT TIME ZONE 'UTC')::date AND day < (end_at AT TIME ZONE 'UTC')::date
    UNION ALL
    SELECT company_id, (occurred_at AT TIME ZONE 'UTC')::date, agent_id, cost_cents, input_tokens, cached_input_tokens, output_tokens
    FROM events
$$;

-- Each limit that is set, and what has been spent against it. A company's has no agent.
CREATE OR REPLACE VIEW budgets AS
    SELECT company_id, agent_id, amount, CASE
        WHEN agent_id IS NULL THEN (SELECT coalesce(sum(cost_cents), 0) FROM this_months_costs WHERE company_id = limits.company_id)
        ELSE (SELECT coalesce(sum(cost_cents), 0) FROM this_months_costs WHERE agent_id = limits.agent_id)
    END::bigint AS spent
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
