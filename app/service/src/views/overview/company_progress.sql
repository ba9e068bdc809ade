-- How many tasks of each status reader $1 can read in company $2, and how many of them have changed since $3, which is
-- counted for done tasks only. The running totals stand in for the open tasks, so that few of those are visited.
SELECT status AS "status!: IssueStatus", sum(total)::bigint AS "total!", sum(done_lately)::bigint AS "done_lately!"
FROM (
    SELECT status, total, 0 AS done_lately FROM issue_totals WHERE company_id = $2 AND visibility = 'open'
    UNION ALL
    SELECT 'done', 0, count(*) FROM readable_issues($1)
    WHERE visibility = 'open' AND status = 'done' AND NOT is_conversation AND updated_at > $3
    UNION ALL
    SELECT status, count(*), count(*) FILTER (WHERE status = 'done' AND updated_at > $3)
    FROM readable_issues_in_bulk($1) WHERE visibility = 'private' AND NOT is_conversation GROUP BY status
) parts
GROUP BY status HAVING sum(total) > 0
