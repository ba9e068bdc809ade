-- What decides whether the work of run $1, which has just ended, goes on.
SELECT a.status = 'terminated' AS "agent_is_terminated!",
    EXISTS (
        SELECT FROM wakeable_agents WHERE id = a.id AND heartbeat -> 'wakeOnDemand' IS DISTINCT FROM 'false'
    ) AS "agent_takes_wakes!",
    r.issue_id IS NOT NULL AND i.id IS NULL AS "task_is_deleted!",
    (i.assignee_agent_id = a.id AND i.status NOT IN ('done', 'cancelled')) IS TRUE AS "task_awaits_agent!",
    (i.assignee_agent_id = a.id AND i.status IN ('todo', 'in_progress')) IS TRUE AS "task_is_under_way!",
    -- A time of closing is that of its transaction's start, and so is that of a comment that wakes an agent with it.
    (coalesce(i.completed_at, i.cancelled_at) > r.created_at) IS TRUE AS "task_closed_meanwhile!",
    EXISTS (SELECT FROM held_issues WHERE issue_id = i.id AND mode = 'pause') AS "task_is_paused!",
    EXISTS (
        SELECT FROM held_issues WHERE issue_id = i.id AND mode = 'cancel' AND created_at = i.cancelled_at
    ) AS "task_is_cancelled_by_hold!",
    CASE WHEN r.status = 'succeeded' AND i.assignee_agent_id = a.id AND i.status IN ('todo', 'in_progress') THEN
        NOT i.is_conversation AND task_waits_for(i) IS NULL AND NOT EXISTS (
            -- A run that hidden work has caused must not change what the task's other readers see.
            SELECT FROM runs WHERE agent_id = a.id AND status = 'queued' AND issue_id = i.id AND visibility_of(id) = i.visibility
        )
    ELSE false END AS "task_is_left_idle!",
    EXISTS (SELECT FROM run_writes WHERE run_id = r.id)
        OR EXISTS (SELECT FROM workspace_operations WHERE run_id = r.id AND phase = 'branch_update')
        OR has_written_on(i, a.id, r.started_at) AS "has_written!",
    EXISTS (
        SELECT FROM approvals WHERE id = r.approval_id AND status = 'revision_requested' AND requested_by_agent_id = a.id
    ) AS "agent_must_revise!"
FROM runs r
JOIN agents a ON a.id = r.agent_id
LEFT JOIN issues i ON i.id = r.issue_id
WHERE r.id = $1
