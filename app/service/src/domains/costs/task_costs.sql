-- The runs and the spending on the tasks $1, added up.
SELECT * FROM (
    SELECT count(*) AS "run_count!",
        coalesce(extract(epoch FROM sum(finished_at - started_at)) * 1000, 0)::bigint AS "runtime_ms!"
    FROM runs WHERE issue_id = ANY ($1) AND started_at IS NOT NULL
) run_totals, (
    SELECT coalesce(sum(cost_cents), 0)::float8 AS "cost_cents!: Money",
        coalesce(sum(input_tokens), 0)::bigint AS "input_tokens!",
        coalesce(sum(cached_input_tokens), 0)::bigint AS "cached_input_tokens!",
        coalesce(sum(output_tokens), 0)::bigint AS "output_tokens!",
        count(cost_cents) < count(*) OR EXISTS (SELECT FROM unmetered_runs WHERE issue_id = ANY ($1)) AS "has_unmetered!"
    FROM cost_events WHERE issue_id = ANY ($1)
) usage
