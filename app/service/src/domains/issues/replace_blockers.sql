-- Makes the tasks $3 the blockers of the task $2, and returns those that it added or removed.
-- A blocker that the reader $1 cannot read stays, unless they manage the task ($4).
WITH removed AS (
    DELETE FROM issue_blockers
    WHERE issue_id = $2 AND blocker_id <> ALL ($3)
        AND ($4 OR EXISTS (SELECT FROM readable_issues($1) WHERE id = blocker_id))
    RETURNING blocker_id
), added AS (
    INSERT INTO issue_blockers SELECT ($1::reader).company_id, $2, unnest($3::uuid[])
    ON CONFLICT DO NOTHING
    RETURNING blocker_id
)
SELECT blocker_id AS "id!: IssueId" FROM removed UNION ALL TABLE added
