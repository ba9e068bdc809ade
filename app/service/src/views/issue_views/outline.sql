-- The listed tasks $2, and the subtasks below them that reader $1 can read, level by level: at most $3 under one
-- parent, and $4 in all.
WITH RECURSIVE below (id, is_listed) AS (
    SELECT unnest($2::uuid[]), true
    UNION ALL
    SELECT child.id, false FROM below, LATERAL (
        SELECT id FROM readable_issues($1) WHERE parent_id = below.id AND id <> ALL ($2)
        -- `+ 0` keeps the planner from walking all of the company's tasks in order of number.
        ORDER BY issue_number + 0 LIMIT $3
    ) child
), shown AS MATERIALIZED (
    SELECT * FROM below LIMIT cardinality($2) + $4::bigint
)
SELECT id AS "id!: foldback_model::IssueId", is_listed AS "is_listed!", EXISTS (
    SELECT FROM readable_issues($1) i WHERE parent_id = shown.id AND i.id NOT IN (SELECT id FROM shown) OFFSET 0
) AS "has_more!"
FROM shown
