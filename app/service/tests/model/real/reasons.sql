-- Each live reason in company $1, once for every private task or project that it leads to.
SELECT work.id AS work_id, scope_id, subject_id, expires_at, sponsor_user_id, suspended
FROM (
    SELECT id, scopes FROM issues WHERE company_id = $1
    UNION ALL SELECT id, ARRAY[id] FROM projects WHERE company_id = $1 AND visibility = 'private'
) work
JOIN named_reasons r ON r.company_id = $1 AND r.scope_id = ANY (work.scopes)
