-- Takes the user $2, or the agent $3, off the tasks $1. Wakes that acted for the user act for the user $4 from now on.
WITH held AS (
    SELECT id, coalesce(responsible_user_id = $2, false) AS was_responsible,
        coalesce(assignee_user_id = $2 OR assignee_agent_id = $3, false) AS was_assignee
    FROM issues
    WHERE id = ANY ((SELECT $1::uuid[])::uuid[]) AND (
        $2 IN (responsible_user_id, created_by_user_id, assignee_user_id, assigned_by_user_id)
        OR assignee_agent_id = $3
    )
)
UPDATE issues i SET
    creator_removed = creator_removed OR coalesce(created_by_user_id = $2, false),
    assigned_by_user_id = CASE assigned_by_user_id WHEN $2 THEN $4 ELSE assigned_by_user_id END,
    assignee_user_id = CASE WHEN NOT was_assignee THEN assignee_user_id END,
    assignee_agent_id = CASE WHEN NOT was_assignee THEN assignee_agent_id END,
    checkout_run_id = CASE WHEN NOT was_assignee THEN checkout_run_id END,
    updated_at = clock_timestamp()
FROM held WHERE i.id = held.id
RETURNING i.id, was_responsible AS "was_responsible!", was_assignee AS "was_assignee!"
