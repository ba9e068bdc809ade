-- What company $2 spent between $3 and $4 on each task that the reader $1 can read, highest first. $5 is the limit and
-- $6 the offset.
SELECT i.id AS "issue_id!: IssueId", i.identifier AS "identifier!", i.title AS "title!",
    cost_cents::float8 AS "cost_cents!: Money", has_unmetered AS "has_unmetered!",
    input_tokens AS "input_tokens!", cached_input_tokens AS "cached_input_tokens!", output_tokens AS "output_tokens!"
FROM (
    -- Sorted first, so that only the tasks up to the end of the page are looked up.
    SELECT issue_id, sum(cost_cents) AS cost_cents, bool_or(has_unmetered) AS has_unmetered,
        sum(input_tokens)::bigint AS input_tokens, sum(cached_input_tokens)::bigint AS cached_input_tokens,
        sum(output_tokens)::bigint AS output_tokens
    FROM work_costs_between($2, $3, $4) WHERE issue_id IS NOT NULL
    GROUP BY issue_id ORDER BY 2 DESC, 6 DESC, 1
) spent, LATERAL (SELECT id, identifier, title FROM readable_issues($1) WHERE id = spent.issue_id OFFSET 0) i
ORDER BY spent.cost_cents DESC, spent.output_tokens DESC, spent.issue_id
LIMIT $5 OFFSET $6
