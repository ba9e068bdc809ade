-- What company $2 spent between $3 and $4 on each model, highest first. $5 is the limit and $6 the offset.
--
-- Whoever reports a cost chooses its two names, so they could quote private work. A cost therefore counts only if the
-- reader $1 can read its run, its task and its project. `named_by` has those three of one such cost.
SELECT min(provider) AS "provider!", min(model) AS "model!",
    array_remove(min(ARRAY[run_id, issue_id, project_id]), NULL) AS "named_by!",
    sum(cost_cents)::float8 AS "cost_cents!: Money", bool_or(has_unmetered) AS "has_unmetered!",
    sum(input_tokens)::bigint AS "input_tokens!", sum(cached_input_tokens)::bigint AS "cached_input_tokens!",
    sum(output_tokens)::bigint AS "output_tokens!"
FROM work_costs_between($2, $3, $4) spent
WHERE model IS NOT NULL
    AND (spent.project_id IS NULL OR EXISTS (SELECT FROM readable_projects($1) WHERE id = spent.project_id OFFSET 0))
    AND (spent.issue_id IS NULL OR EXISTS (SELECT FROM readable_issues($1) WHERE id = spent.issue_id OFFSET 0))
    AND (spent.run_id IS NULL OR EXISTS (SELECT FROM readable_runs($1) WHERE id = spent.run_id OFFSET 0))
GROUP BY lower(provider), lower(model)
ORDER BY sum(cost_cents) DESC, sum(output_tokens) DESC, lower(model), lower(provider)
LIMIT $5 OFFSET $6
