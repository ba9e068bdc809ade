-- Cuts the edges that lead to the tasks $1 from any other task.
WITH cut AS (
    SELECT below.id, bool_or(is_parent) AS loses_parent, bool_or(NOT is_parent) AS loses_handoff,
        (array_agg(source ORDER BY NOT is_parent))[1] AS from_id
    FROM unnest($1::uuid[]) source, LATERAL (
        SELECT id, true FROM issues WHERE parent_id = source
        UNION ALL SELECT id, false FROM issues WHERE handoff_from_id = source
        OFFSET 0
    ) below (id, is_parent)
    WHERE below.id NOT IN (SELECT unnest((SELECT $1)))
    GROUP BY below.id
)
UPDATE issues i SET
    parent_id = CASE WHEN NOT loses_parent THEN parent_id END,
    handoff_from_id = CASE WHEN NOT loses_handoff THEN handoff_from_id END,
    updated_at = CASE WHEN loses_parent THEN now() ELSE updated_at END
FROM cut
-- `= ANY` cannot be hashed, which keeps the planner from reading every task.
WHERE i.id = ANY (ARRAY[cut.id])
RETURNING i.id, from_id AS "from_id!: ScopeId"
