-- Queues the next $1 of all agents' unfinished tasks for a check. After the last, the sweep rests for $2 minutes.
WITH place AS (
    SELECT coalesce(after_agent_id, lowest) AS agent_id, coalesce(after_issue_id, lowest) AS issue_id
    FROM stall_sweep, CAST('00000000-0000-0000-0000-000000000000' AS uuid) lowest
    WHERE due_at <= now() FOR UPDATE OF stall_sweep SKIP LOCKED
), next AS (
    SELECT i.* FROM place, LATERAL (
        SELECT company_id, assignee_agent_id, id FROM issues
        WHERE is_in_agents_hands(issues) AND (assignee_agent_id, id) > (place.agent_id, place.issue_id)
        ORDER BY assignee_agent_id, id LIMIT $1
    ) i
), queued AS (
    INSERT INTO stall_checks (company_id, issue_id)
    SELECT company_id, id FROM next WHERE NOT EXISTS (SELECT FROM stall_checks WHERE issue_id = next.id OFFSET 0)
), last AS (
    -- No row if the pass has ended.
    SELECT assignee_agent_id, id FROM next ORDER BY assignee_agent_id, id OFFSET $1 - 1
)
UPDATE stall_sweep SET (after_agent_id, after_issue_id) = (TABLE last),
    due_at = CASE WHEN EXISTS (TABLE last) THEN now() ELSE now() + make_interval(mins => $2) END
WHERE EXISTS (TABLE place)
