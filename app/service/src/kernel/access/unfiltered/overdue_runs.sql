-- The runs that the server must end, or only run $1 if that is given and is running.
-- Each `cause` names a variant of `OverdueCause`, and the first that applies wins.
-- `OFFSET 0` keeps a subquery a probe for each run. Without it, the planner may evaluate it for the whole table.
SELECT company_id AS "company_id!: CompanyId", id AS "id!: RunId", cause AS "cause!: OverdueCause" FROM (
    SELECT company_id, id, CASE
        WHEN lease_ends_at < now() THEN 'lease_ended'
        WHEN NOT EXISTS (SELECT FROM runnable_agents WHERE id = r.agent_id OFFSET 0) THEN 'agent_stopped'
        WHEN NOT EXISTS (
            SELECT FROM acting_members WHERE company_id = r.company_id AND user_id = r.responsible_user_id
        ) THEN 'user_left'
        WHEN r.issue_id IS NOT NULL AND NOT EXISTS (SELECT FROM issues WHERE id = r.issue_id OFFSET 0)
            THEN 'task_deleted'
        WHEN EXISTS (
            SELECT FROM held_issues h JOIN issues i ON i.id = h.issue_id
            WHERE (i.id = r.issue_id OR i.checkout_run_id = r.id) AND mode = 'pause'
        ) THEN 'task_paused'
        -- Trust in another steering has voided its token.
        WHEN token_hash IS NULL THEN 'agent_changed'
        -- Opening a task may cost its agent the subtasks, but the work on the task itself goes on.
        WHEN r.reach = 'private_work' AND reach_at_start(r) = 'open_work' THEN 'reach_changed'
        WHEN has_lost_access(r)
            THEN CASE WHEN awaits_trust(r.id, r.agent_id) THEN 'agent_changed' ELSE 'access_lost' END
        WHEN reach_has_changed(r) THEN 'reach_changed'
    END AS cause
    FROM runs r WHERE status = 'running' AND id = coalesce($1, id)
    UNION ALL
    -- A terminated agent's queued runs would wait for ever.
    SELECT a.company_id, r.id, 'agent_stopped'
    FROM agents a, LATERAL (SELECT id FROM runs WHERE agent_id = a.id AND status = 'queued' LIMIT 100) r
    WHERE a.status = 'terminated' AND $1 IS NULL
) live WHERE cause IS NOT NULL
