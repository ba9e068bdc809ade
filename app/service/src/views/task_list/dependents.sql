-- The tasks whose rows change with the tasks $2, as far as reader $1 can read both ends: their parents, and the first
-- $4 tasks that wait for them. In a nested list ($3), their subtasks may move to or from the top, so the first $4 of
-- those too.
WITH edited AS MATERIALIZED (
    SELECT id, parent_id FROM readable_issues($1) WHERE id = ANY ($2)
)
SELECT parent_id AS "id!: IssueId" FROM edited WHERE parent_id IS NOT NULL
UNION ALL (
    SELECT waiter.id
    FROM edited JOIN issue_blockers link ON link.blocker_id = edited.id,
        LATERAL (SELECT id FROM readable_issues($1) WHERE id = link.issue_id OFFSET 0) waiter
    ORDER BY link.waiter_number DESC LIMIT $4
)
UNION ALL (
    SELECT subtask.id
    FROM edited, LATERAL (SELECT id, issue_number FROM readable_issues($1) WHERE parent_id = edited.id OFFSET 0) subtask
    WHERE $3 ORDER BY subtask.issue_number DESC LIMIT $4
)
