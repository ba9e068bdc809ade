-- Records a cost event, and adds it to its agent's sums for that day of UTC.
WITH summed AS (
    INSERT INTO daily_costs AS d
        (company_id, day, agent_id, cost_cents, input_tokens, cached_input_tokens, output_tokens)
    VALUES ($2, ($13::timestamptz AT TIME ZONE 'UTC')::date, $3, $9::integer, $10::integer, $11::integer, $12::integer)
    ON CONFLICT (company_id, day, agent_id) DO UPDATE SET
        cost_cents = d.cost_cents + $9,
        input_tokens = d.input_tokens + $10,
        cached_input_tokens = d.cached_input_tokens + $11,
        output_tokens = d.output_tokens + $12
)
INSERT INTO cost_events (
    id, company_id, agent_id, issue_id, project_id, heartbeat_run_id, provider, model,
    cost_cents, input_tokens, cached_input_tokens, output_tokens, occurred_at
)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
RETURNING *
