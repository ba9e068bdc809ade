-- The private tasks below the task or project $1 that turned private with it, and whether each is untouched since.
SELECT id, (
    -- Nothing has been logged about it, but for the actions $2.
    NOT EXISTS (
        SELECT FROM audit_events
        WHERE company_id = i.company_id AND entity_id = i.id::text AND seq > hidden_after_seq
            AND action <> ALL ($2)
        OFFSET 0
    )
    -- No run has worked on it while it was private.
    AND NOT EXISTS (
        SELECT FROM runs r JOIN restrictions ON holder_id = r.id
        WHERE r.issue_id = i.id AND private_tasks @> i.issue_number
        OFFSET 0
    )
) AS "untouched!"
FROM issues i
WHERE id = ANY ((SELECT descendants(ARRAY[$1::uuid], ARRAY[$1]))::uuid[])
    AND id <> $1 AND hidden_with_id = $1 AND visibility = 'private'
