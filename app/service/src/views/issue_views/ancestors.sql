-- Task $2 and the tasks above it, nearest first, up to the first one that reader $1 cannot read.
WITH RECURSIVE above AS (
    SELECT i.id, i.identifier, i.title, i.status, i.priority, i.visibility, i.assignee_user_id, i.assignee_agent_id,
        i.parent_id, 1 AS step
    FROM readable_issues($1) i WHERE i.id = $2
    UNION ALL
    SELECT i.id, i.identifier, i.title, i.status, i.priority, i.visibility, i.assignee_user_id, i.assignee_agent_id,
        i.parent_id, step + 1
    -- The offset makes each step one look-up by id, instead of a join with all of the company's tasks.
    FROM above, LATERAL (SELECT * FROM readable_issues($1) WHERE id = above.parent_id OFFSET 0) i
)
SELECT id AS "id!: foldback_model::IssueId", identifier AS "identifier!", title AS "title!", status AS "status!",
    priority AS "priority!", visibility AS "visibility!", assignee_user_id,
    assignee_agent_id AS "assignee_agent_id: foldback_model::AgentId"
FROM above ORDER BY step
