-- Records a cost event, and adds it to two sums for that day of UTC: its agent's, and its work's. An amount keeps
-- nine decimals of a cent, and is null if the call has no price.
WITH event AS (
    INSERT INTO cost_events (
        id, company_id, agent_id, issue_id, project_id, heartbeat_run_id, reported_by_run_id, provider, model,
        cost_cents, input_tokens, cached_input_tokens, output_tokens, occurred_at
    )
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, trim_scale(round($10::float8::numeric, 9)), $11, $12, $13, $14)
    RETURNING *, (occurred_at AT TIME ZONE 'UTC')::date AS day
), by_agent AS (
    INSERT INTO daily_costs AS d
    SELECT company_id, day, agent_id, coalesce(cost_cents, 0), input_tokens, cached_input_tokens, output_tokens, cost_cents IS NULL
    FROM event
    ON CONFLICT (company_id, day, agent_id) DO UPDATE SET
        cost_cents = d.cost_cents + excluded.cost_cents,
        input_tokens = d.input_tokens + excluded.input_tokens,
        cached_input_tokens = d.cached_input_tokens + excluded.cached_input_tokens,
        output_tokens = d.output_tokens + excluded.output_tokens,
        has_unmetered = d.has_unmetered OR excluded.has_unmetered
    RETURNING 1
)
-- Selecting from `by_agent` locks the agent's row first.
INSERT INTO daily_work_costs AS d
SELECT company_id, day, issue_id, project_id, coalesce(reported_by_run_id, heartbeat_run_id), left(provider, 200), left(model, 200),
    coalesce(cost_cents, 0), input_tokens, cached_input_tokens, output_tokens, cost_cents IS NULL
FROM event, by_agent
ON CONFLICT ON CONSTRAINT daily_work_costs_key DO UPDATE SET
    cost_cents = d.cost_cents + excluded.cost_cents,
    input_tokens = d.input_tokens + excluded.input_tokens,
    cached_input_tokens = d.cached_input_tokens + excluded.cached_input_tokens,
    output_tokens = d.output_tokens + excluded.output_tokens,
    has_unmetered = d.has_unmetered OR excluded.has_unmetered
