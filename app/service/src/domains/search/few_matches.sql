-- Up to $3 tasks of company $1 that match the tsquery $2, or null if the words are common.
--
-- The subqueries around $2 and $3 hide their values, so that PostgreSQL keeps one plan.
WITH sample AS (
    -- Ids are random, so the first hundred entries are a sample. It spares the index a word that is everywhere.
    SELECT company_id, words FROM search_entries ORDER BY source_id LIMIT 100
), found AS MATERIALIZED (
    SELECT issue_id, company_id FROM search_entries WHERE words @@ (SELECT $2::text::tsquery)
)
SELECT CASE WHEN (SELECT count(*) FROM sample WHERE company_id = $1 AND words @@ (SELECT $2::text::tsquery)) < 10
    THEN ARRAY(SELECT issue_id FROM found WHERE company_id = $1 LIMIT (SELECT $3::bigint))
END AS "ids: Vec<foldback_model::IssueId>"
