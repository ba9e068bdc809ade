-- Queues run $1 of agent $2 for user $3, or coalesces the wake into a run that is queued already.
--
-- The run continues the chain of the run that caused it, $10, and lies $12 steps deeper. An agent that calls with a
-- key, $11, continues the chain of its latest run, so that it cannot start a new chain at will.
INSERT INTO runs AS r (
    id, company_id, agent_id, responsible_user_id, issue_id, working_on_id, approval_id,
    invocation_source, trigger_detail, wake_reason, context, adapter_type, chain_id, chain_depth
)
SELECT $1, a.company_id, a.id, $3, $4, $4, $5, $6, $7, $8, $9, a.adapter_type,
    coalesce(cause.chain_id, $1), coalesce(cause.chain_depth + $12, 0)
FROM agents a LEFT JOIN runs cause ON cause.id = coalesce($10, (
    SELECT id FROM runs WHERE agent_id = $11 AND started_at IS NOT NULL AND created_at > now() - interval '1 hour'
    ORDER BY created_at DESC LIMIT 1
))
WHERE a.id = $2
ON CONFLICT (agent_id, responsible_user_id, issue_id, approval_id, payload_digest(context)) WHERE status = 'queued'
DO UPDATE SET
    context = merged_context(r.context, excluded.context),
    coalesced_count = r.coalesced_count + 1,
    -- The run belongs to the shallower of the two chains.
    chain_id = CASE WHEN excluded.chain_depth < r.chain_depth THEN excluded.chain_id ELSE r.chain_id END,
    chain_depth = least(r.chain_depth, excluded.chain_depth)
RETURNING id, coalesced_count
