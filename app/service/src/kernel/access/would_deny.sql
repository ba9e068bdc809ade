-- Those of the records $2 that the enforced predicate would hide. $1 holds the caller's reader in each company.
WITH reached (kind, id, company_id, scopes) AS (
    SELECT 'issue', id, company_id, scopes FROM issues WHERE id = ANY ($2)
    UNION ALL
    SELECT 'project', id, company_id, project_scopes(p) FROM projects p WHERE id = ANY ($2)
    UNION ALL
    SELECT 'approval', a.id, company_id, scopes FROM approvals a, restricted_scopes(a.id) WHERE a.id = ANY ($2)
    UNION ALL
    SELECT 'run', r.id, company_id, scopes FROM runs r, restricted_scopes(r.id) WHERE r.id = ANY ($2)
    UNION ALL
    SELECT 'workspace', w.id, company_id, scopes FROM execution_workspaces w, restricted_scopes(w.id)
    WHERE w.id = ANY ($2)
)
SELECT DISTINCT kind AS "kind!", id AS "id!"
FROM reached JOIN unnest($1::reader[]) r USING (company_id)
WHERE NOT EXISTS (SELECT FROM can_read(r, scopes))
