-- What the words for a stall need, for reader $1. The tasks $2 and their latest runs $3 are in step.
SELECT i.id AS "issue_id!: IssueId", a.name AS "agent_name!", coalesce(run.attempt + 1, 0) AS "tries!", (
    SELECT CASE u.id WHEN ($1::reader).user_id THEN 'you' ELSE u.name END FROM audit_events e JOIN users u ON u.id = e.actor_id
    WHERE e.company_id = i.company_id AND e.entity_id = run.id::text AND e.action = 'run.cancelled' LIMIT 1
) AS cancelled_by
FROM unnest($2::uuid[], $3::uuid[]) stall (issue_id, run_id)
JOIN LATERAL (SELECT * FROM readable_issues($1::reader) WHERE id = stall.issue_id OFFSET 0) i ON true
JOIN agents a ON a.id = i.assignee_agent_id
LEFT JOIN LATERAL (SELECT * FROM readable_runs($1::reader) WHERE id = stall.run_id OFFSET 0) run ON true
