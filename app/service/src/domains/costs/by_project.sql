-- What company $2 spent between $3 and $4 in each project that the reader $1 can read, highest first. $5 is the limit
-- and $6 the offset.
--
-- A cost belongs to the project that its report named, or else to the one that its task is in now. It counts if the
-- reader can read that task, or, without a task, its run.
SELECT p.id AS "project_id!: ProjectId", p.name AS "project_name!",
    sum(cost_cents)::float8 AS "cost_cents!: Money", bool_or(has_unmetered) AS "has_unmetered!",
    sum(input_tokens)::bigint AS "input_tokens!", sum(cached_input_tokens)::bigint AS "cached_input_tokens!",
    sum(output_tokens)::bigint AS "output_tokens!"
FROM (
    SELECT issue_id, project_id, CASE WHEN issue_id IS NULL THEN run_id END AS run_id,
        sum(cost_cents) AS cost_cents, bool_or(has_unmetered) AS has_unmetered, sum(input_tokens) AS input_tokens,
        sum(cached_input_tokens) AS cached_input_tokens, sum(output_tokens) AS output_tokens
    FROM work_costs_between($2, $3, $4) WHERE issue_id IS NOT NULL OR project_id IS NOT NULL
    GROUP BY 1, 2, 3
) spent
LEFT JOIN LATERAL (SELECT id, project_id FROM readable_issues($1) WHERE id = spent.issue_id OFFSET 0) i ON true
JOIN (SELECT id, name FROM readable_projects($1) OFFSET 0) p ON p.id = coalesce(spent.project_id, i.project_id)
WHERE i.id IS NOT DISTINCT FROM spent.issue_id
    AND (spent.run_id IS NULL OR EXISTS (SELECT FROM readable_runs($1) WHERE id = spent.run_id OFFSET 0))
GROUP BY p.id, p.name
ORDER BY sum(cost_cents) DESC, sum(output_tokens) DESC, p.name, p.id
LIMIT $5 OFFSET $6
