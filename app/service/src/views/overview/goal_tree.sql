-- The goals of company $1 that are below goal $2, or all of them if that is null. Each is followed by the goals below
-- it. Among the children of one goal, those that are still pursued come first, and then the oldest.
WITH RECURSIVE ranked AS (
    SELECT id, parent_id, row_number() OVER (ORDER BY status IN ('achieved', 'cancelled'), created_at, id) AS place
    FROM goals WHERE company_id = $1
), tree AS (
    SELECT id, ARRAY[place] AS path FROM ranked WHERE parent_id IS NOT DISTINCT FROM $2
    UNION ALL
    SELECT child.id, tree.path || child.place FROM ranked child JOIN tree ON child.parent_id = tree.id
)
SELECT goal.id AS "id!: GoalId", title AS "title!", level AS "level!", status AS "status!",
    owner_agent_id AS "owner_agent_id?: foldback_model::AgentId", owner_user_id AS "owner_user_id?",
    cardinality(path) - 1 AS "depth!"
FROM tree JOIN goals goal ON goal.id = tree.id
ORDER BY path
