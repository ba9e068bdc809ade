-- Makes the stored stalls of company $1's tasks $2 equal to their present ones, and returns those that are news: a task
-- that had none, or whose stall has another person or another run. A new cause alone is no news.
--
-- It is one statement, so it sees a run's end together with the retry that was queued with it.
WITH checked AS (
    SELECT DISTINCT unnest($2::uuid[]) AS issue_id
), present AS MATERIALIZED (
    SELECT c.issue_id, p.*, NOT EXISTS (
        SELECT FROM stalls s
        WHERE s.issue_id = c.issue_id AND s.user_id = p.user_id AND s.run_id IS NOT DISTINCT FROM p.run_id
        OFFSET 0
    ) AS is_news
    FROM checked c, present_stall(c.issue_id) p
), cleared AS (
    DELETE FROM stalls WHERE issue_id = ANY (ARRAY(TABLE checked EXCEPT SELECT issue_id FROM present))
), stored AS (
    INSERT INTO stalls AS s (issue_id, company_id, user_id, cause, run_id)
    SELECT issue_id, $1::uuid, user_id, cause, run_id FROM present
    ON CONFLICT (issue_id) DO UPDATE SET user_id = excluded.user_id, cause = excluded.cause, run_id = excluded.run_id,
        raised_at = CASE WHEN (s.user_id, s.run_id) IS DISTINCT FROM (excluded.user_id, excluded.run_id) THEN now() ELSE s.raised_at END
    WHERE (s.user_id, s.cause, s.run_id) IS DISTINCT FROM (excluded.user_id, excluded.cause, excluded.run_id)
)
SELECT issue_id AS "issue_id!: IssueId", run_id AS "run_id?: RunId" FROM present WHERE is_news ORDER BY number_of(issue_id)
