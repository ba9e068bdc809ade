-- Marks as sent, and returns, up to $2 reminders of company $1 whose day has begun for their person.
WITH taken AS (
    SELECT issue_id FROM due_reminders
    WHERE queued_at IS NOT NULL AND company_id = $1
        AND due_date <= (now() AT TIME ZONE 'UTC' + interval '14 hours')::date AND due_date <= today_of(user_id)
    -- A person's reminders stay together, so that they make one item.
    ORDER BY user_id, due_date
    LIMIT $2
    -- Another server is sending a locked one, or its task is being changed.
    FOR UPDATE SKIP LOCKED
)
UPDATE due_reminders r SET queued_at = NULL WHERE r.issue_id = ANY (ARRAY(SELECT issue_id FROM taken))
RETURNING r.issue_id AS "issue_id: IssueId", r.user_id
