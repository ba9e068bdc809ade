-- Queues run $1 of agent $2 for user $3, or coalesces the wake into a run that is queued already.
--
-- The run continues the chain of the run that caused it, $10, and lies $12 steps deeper. An agent that calls with a
-- key, $11, continues the chain of its latest run, so that it cannot start a new chain at will.
--
-- It may repeat the wake of run $13, as attempt $14, after $15 seconds. $16 says that a person has caused it.
INSERT INTO runs AS r (
    id, company_id, agent_id, responsible_user_id, issue_id, working_on_id, approval_id,
    invocation_source, trigger_detail, wake_reason, context, adapter_type, chain_id, chain_depth,
    retry_of_run_id, attempt, not_before
)
SELECT $1, a.company_id, a.id, $3, $4, $4, $5, $6, $7, $8, $9, a.adapter_type,
    coalesce(cause.chain_id, $1), greatest(cause.chain_depth + $12, 0),
    $13, $14, clock_timestamp() + make_interval(secs => $15)
FROM agents a LEFT JOIN runs cause ON cause.id = coalesce($10, (
    SELECT id FROM runs WHERE agent_id = $11 AND started_at IS NOT NULL AND created_at > now() - interval '1 hour'
    ORDER BY created_at DESC LIMIT 1
))
WHERE a.id = $2
ON CONFLICT (agent_id, responsible_user_id, issue_id, approval_id, payload_digest(context)) WHERE status = 'queued'
DO UPDATE SET
    (invocation_source, trigger_detail, wake_reason, context, coalesced_count, retry_of_run_id, attempt, not_before) = (
        -- A follow-up gives its place to any other wake.
        SELECT excluded.invocation_source, excluded.trigger_detail, excluded.wake_reason, excluded.context, 0,
            excluded.retry_of_run_id, excluded.attempt, excluded.not_before
        WHERE is_fresh_follow_up(r)
        UNION ALL
        SELECT r.invocation_source, r.trigger_detail,
            CASE r.wake_reason WHEN 'issue_follow_up' THEN excluded.wake_reason ELSE r.wake_reason END,
            -- A wake that is repeated is the earlier of the two.
            CASE WHEN excluded.retry_of_run_id IS NULL
                THEN merged_context(r.context, excluded.context) ELSE merged_context(excluded.context, r.context)
            END,
            r.coalesced_count + 1,
            coalesce(excluded.retry_of_run_id, r.retry_of_run_id),
            -- A person does not wait for a back-off.
            CASE WHEN $16 THEN 0 ELSE r.attempt END,
            CASE WHEN NOT $16 THEN r.not_before END
        WHERE NOT is_fresh_follow_up(r)
    ),
    created_at = CASE WHEN is_fresh_follow_up(r) THEN excluded.created_at ELSE r.created_at END,
    -- The run belongs to the shallower of the two chains, and a person begins a new one.
    chain_id = CASE WHEN $16 OR excluded.chain_depth < r.chain_depth THEN excluded.chain_id ELSE r.chain_id END,
    chain_depth = least(r.chain_depth, excluded.chain_depth)
-- The subquery sees the run as it was before this statement.
RETURNING id, EXISTS (SELECT FROM runs earlier WHERE earlier.id = r.id AND earlier.not_before IS NOT NULL) AS "was_waiting!"
