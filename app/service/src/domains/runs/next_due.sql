-- The run that has waited longest and may start now: in company $1 if that is given, and in none of the companies $2.
-- It looks at each agent's oldest run that waits for nothing. `OFFSET 0` and the CASE fix the order of the tests, so
-- that the costly functions are called only for agents that have a queued run.
SELECT next.id AS "id!: RunId", a.company_id AS "company_id!: CompanyId", next.issue_id AS "issue_id: IssueId"
FROM (
    SELECT id, company_id FROM agents a
    WHERE company_id = coalesce($1, company_id) AND company_id <> ALL ($2)
        AND CASE WHEN EXISTS (SELECT FROM runs WHERE agent_id = a.id AND status = 'queued' OFFSET 0)
            THEN agent_waits_for(a) IS NULL END
    OFFSET 0
) a, LATERAL (
    SELECT id, issue_id, created_at FROM runs r
    WHERE agent_id = a.id AND status = 'queued' AND run_waits_for(r) IS NULL
    ORDER BY created_at LIMIT 1
) next
ORDER BY next.created_at LIMIT 1
