-- The subtasks of the task $3, at every level, that the reader $1 can read. A hidden one hides those under it too.
-- $2 is the reader's role.
WITH RECURSIVE subtree AS (
    SELECT i AS task FROM readable_issues($1) i WHERE parent_id = $3
    UNION ALL
    SELECT child.task FROM subtree, LATERAL (
        SELECT i AS task FROM readable_issues($1) i WHERE parent_id = (subtree.task).id OFFSET 0
    ) child
)
SELECT (task).id AS "id!: IssueId", (task).identifier AS "identifier!", (task).status AS "status!",
    (task).visibility AS "visibility!", manages_issue($1, $2, task) AS "is_managed!"
FROM subtree ORDER BY (task).issue_number
