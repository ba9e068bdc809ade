-- All that decides whether run $1 may start. No row unless it is queued.
SELECT r.id, r.company_id, r.agent_id, a.name AS agent_name, u.id AS user_id, u.name AS user_name,
    i.id AS "issue_id?", r.invocation_source AS source, r.wake_reason, has_news(r.context) AS "has_context!",
    r.chain_depth,
    (SELECT count(*) FROM runs WHERE chain_id = r.chain_id AND started_at IS NOT NULL) AS "started_in_chain!",
    a.adapter_type <> 'http' AS "is_process!",
    -- The same tests as in `next_due.sql`, or the queue would choose this run again and again.
    agent_waits_for(a) IS NOT NULL OR run_waits_for(r) IS NOT NULL AS "must_wait!",
    EXISTS (SELECT FROM acting_members WHERE company_id = r.company_id AND user_id = u.id) AS "user_is_member!",
    meets_restrictions(as_reader(r.company_id, u.id, a.id), r.id) AS "can_read!",
    NOT is_contained(a) OR meets_restrictions(reader_of(r), r.id) AS "is_within_reach!",
    -- A hold's cancellation counts only while it is the task's latest.
    EXISTS (
        SELECT FROM held_issues WHERE issue_id = i.id AND (mode = 'pause' OR created_at = i.cancelled_at)
    ) AS "task_is_held!",
    EXISTS (SELECT FROM open_blockers WHERE issue_id = i.id) AS "task_is_blocked!",
    (i.assignee_agent_id = a.id AND i.status NOT IN ('done', 'cancelled')) IS TRUE AS "task_awaits_agent!",
    CASE WHEN is_fresh_follow_up(r) THEN (
        i.assignee_agent_id = a.id AND i.status IN ('todo', 'in_progress') AND task_waits_for(i) IS NULL
        AND NOT has_written_on(i, a.id, r.created_at)
        AND NOT EXISTS (SELECT FROM runs WHERE issue_id = i.id AND agent_id = a.id AND started_at > r.created_at)
    ) IS NOT TRUE ELSE false END AS "is_needless_follow_up!"
FROM runs r
JOIN agents a ON a.id = r.agent_id
JOIN users u ON u.id = r.responsible_user_id
LEFT JOIN issues i ON i.id = r.issue_id
WHERE r.id = $1 AND r.status = 'queued'
