-- Those of the scopes $2 that the reader $1 can read, each with the sources of its unsealed edges. A project has none.
SELECT scope.id AS "id!: ScopeId", scope.name AS "name!", i.id AS "issue_id?: IssueId",
    coalesce(project_sealed OR parent_sealed OR handoff_sealed, false) AS "has_seal!",
    CASE WHEN NOT project_sealed THEN project_id END AS "project: ScopeId",
    CASE WHEN NOT parent_sealed THEN parent_id END AS "parent: ScopeId",
    CASE WHEN NOT handoff_sealed THEN handoff_from_id END AS "handoff: ScopeId"
FROM readable_scopes($1, $2) scope
LEFT JOIN LATERAL (SELECT * FROM readable_issues($1) WHERE id = scope.id OFFSET 0) i ON true
ORDER BY issue_number
