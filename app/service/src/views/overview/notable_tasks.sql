-- The tasks that the dashboard lists for reader $1, at most $2 in each group. $3 is the start of the week, and a task
-- that has not changed for $4 days has stalled.
--
-- Each branch names one status, so that `issues_latest_by_status` delivers its rows in order.
SELECT id AS "id!: IssueId", at AS "at!", has_stalled AS "has_stalled!" FROM (
    (
        SELECT id, updated_at AS at, false AS has_stalled, issue_number FROM readable_issues($1)
        WHERE status = 'in_progress' AND NOT is_conversation AND updated_at >= now() - make_interval(days => $4)
        ORDER BY updated_at DESC, issue_number DESC LIMIT $2
    )
    UNION ALL (
        SELECT id, completed_at, false, issue_number FROM readable_issues($1)
        WHERE status = 'done' AND NOT is_conversation AND updated_at > $3 AND completed_at > $3
        ORDER BY updated_at DESC, issue_number DESC LIMIT $2
    )
    UNION ALL (
        SELECT * FROM (
            (
                SELECT id, updated_at, true, issue_number FROM readable_issues($1)
                WHERE status = 'blocked' AND NOT is_conversation
                ORDER BY updated_at, issue_number LIMIT $2
            )
            UNION ALL (
                SELECT id, updated_at, true, issue_number FROM readable_issues($1)
                WHERE status = 'in_progress' AND NOT is_conversation AND updated_at < now() - make_interval(days => $4)
                ORDER BY updated_at, issue_number LIMIT $2
            )
            UNION ALL (
                SELECT id, updated_at, true, issue_number FROM readable_issues($1)
                WHERE status = 'in_review' AND NOT is_conversation AND updated_at < now() - make_interval(days => $4)
                ORDER BY updated_at, issue_number LIMIT $2
            )
        ) stalled
        ORDER BY updated_at, issue_number LIMIT $2
    )
) notable
ORDER BY at DESC, issue_number DESC
