-- The task $2 and those under it, from the top down, and whether a hold of the mode $3 would leave each as it is.
-- The walk stops at a task that the reader $1 cannot read, so that it does not reveal where that task hangs.
WITH RECURSIVE tree AS (
    SELECT id, issue_number, identifier, title, status, priority, visibility, assignee_user_id, assignee_agent_id,
        cancelled_at, 0 AS depth
    FROM readable_issues($1) WHERE id = $2
    UNION ALL
    SELECT child.*, depth + 1 FROM tree, LATERAL (
        SELECT id, issue_number, identifier, title, status, priority, visibility, assignee_user_id, assignee_agent_id,
            cancelled_at
        FROM readable_issues($1) WHERE parent_id = tree.id
        OFFSET 0 -- Keeps this an index probe for each parent.
    ) child
)
SELECT
    id AS "id!: IssueId",
    identifier AS "identifier!",
    title AS "title!",
    status AS "status!",
    priority AS "priority!",
    visibility AS "visibility!",
    assignee_user_id,
    assignee_agent_id AS "assignee_agent_id: AgentId",
    depth AS "depth!",
    CASE $3::hold_mode
        WHEN 'resume' THEN NOT EXISTS (SELECT FROM held_issues WHERE issue_id = tree.id AND mode = 'pause')
        -- A task that was cancelled by hand after the hold has another time, and stays cancelled.
        WHEN 'restore' THEN NOT EXISTS (
            SELECT FROM held_issues h WHERE issue_id = tree.id AND mode = 'cancel' AND h.created_at = tree.cancelled_at
        )
        ELSE status IN ('done', 'cancelled')
    END AS "skipped!"
FROM tree ORDER BY depth, issue_number
