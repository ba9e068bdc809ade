-- Keeps a wake of agent $1 for user $2 on task $3, or merges it with one that it would coalesce with in the queue.
INSERT INTO kept_wakes AS k (company_id, agent_id, user_id, issue_id, obstacle, source, reason, context, run_id, digest)
SELECT company_id, id, $2, $3, $4, $5, $6, $7::jsonb, $8, payload_digest($7) || coalesce($7 ->> 'approvalId', '')
FROM agents WHERE id = $1
ON CONFLICT (agent_id, user_id, issue_id, digest) DO UPDATE SET
    obstacle = excluded.obstacle,
    source = excluded.source,
    -- A mention is for its agent even if the task is no longer.
    reason = CASE k.reason WHEN 'issue_comment_mentioned' THEN k.reason ELSE excluded.reason END,
    context = merged_context(k.context, excluded.context),
    run_id = coalesce(excluded.run_id, k.run_id),
    kept_at = excluded.kept_at
