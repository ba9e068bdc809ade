-- What the tree of company $1 would be like with goal $2 under goal $3. No level is above it if $3 is missing.
WITH RECURSIVE above AS (
    SELECT id, parent_id FROM goals WHERE company_id = $1 AND id = $3
    UNION
    SELECT goal.id, goal.parent_id FROM goals goal JOIN above ON goal.id = above.parent_id
), below AS (
    SELECT $2::uuid AS id, 1::bigint AS depth
    UNION ALL
    SELECT goal.id, below.depth + 1 FROM goals goal JOIN below ON goal.parent_id = below.id
)
SELECT (SELECT count(*) FROM above) AS "levels_above!",
    (SELECT max(depth) FROM below) AS "own_levels!",
    EXISTS (SELECT FROM above WHERE id = $2) AS "closes_cycle!"
