-- How many runs company $1 had on each of the last 14 days, in UTC, oldest first.
SELECT date AS "date!", runs.*
FROM generate_series(13, 0, -1) ago,
    LATERAL (SELECT (now() AT TIME ZONE 'UTC')::date - ago) day (date),
    LATERAL (
        SELECT count(*) FILTER (WHERE status = 'succeeded') AS "succeeded!",
            count(*) FILTER (WHERE status IN ('failed', 'timed_out')) AS "failed!",
            count(*) AS "total!"
        FROM runs
        WHERE company_id = $1
            AND created_at >= date::timestamp AT TIME ZONE 'UTC'
            AND created_at < (date + 1)::timestamp AT TIME ZONE 'UTC'
    ) runs
ORDER BY 1
