-- What the run `r` has spent. A subscription's run is unmetered even before its first call.
SELECT coalesce(sum(cost_cents), 0)::float8 AS cost_cents, (coalesce(sum(cost_cents), 0) * 0.01)::float8 AS cost_usd,
    coalesce(sum(input_tokens), 0)::bigint AS input_tokens,
    coalesce(sum(cached_input_tokens), 0)::bigint AS cached_input_tokens,
    coalesce(sum(output_tokens), 0)::bigint AS output_tokens,
    count(cost_cents) < count(*)
        OR EXISTS (SELECT FROM unmetered_runs WHERE id = r.id OFFSET 0)
        OR EXISTS (SELECT FROM model_connections WHERE id = r.connection_id AND subscription OFFSET 0) AS has_unmetered
FROM cost_events WHERE heartbeat_run_id = r.id
