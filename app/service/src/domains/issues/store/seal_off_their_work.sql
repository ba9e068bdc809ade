-- Seals the edges from the tasks $1 to private work that the user $3 of company $4 manages, unless that work is among
-- those tasks or among the scopes $2.
WITH outside AS (
    SELECT source FROM issues, unnest(ARRAY[project_id, parent_id, handoff_from_id]) source
    WHERE id = ANY ((SELECT $1::uuid[])::uuid[]) AND source = ANY (scopes)
    EXCEPT SELECT unnest($1 || $2::uuid[])
), theirs (ids) AS MATERIALIZED (
    SELECT ARRAY(SELECT id FROM managed_scopes(as_reader($4, $3, NULL), ARRAY(TABLE outside)))
)
UPDATE issues SET
    project_sealed = project_sealed OR coalesce(project_id = ANY (ids), false),
    parent_sealed = parent_sealed OR coalesce(parent_id = ANY (ids), false),
    handoff_sealed = handoff_sealed OR coalesce(handoff_from_id = ANY (ids), false)
FROM theirs
WHERE id = ANY ((SELECT $1::uuid[])::uuid[]) AND ids && ARRAY[project_id, parent_id, handoff_from_id]
RETURNING id
