-- Every task and project of company $1, whoever can read it.
WITH work AS (
    SELECT id, visibility, responsible_user_id, description, scopes::uuid[],
        array_remove(ARRAY[project_id, parent_id, handoff_from_id], NULL) AS sources
    FROM issues WHERE company_id = $1
    UNION ALL
    SELECT id, visibility, privacy_owner_user_id, NULL, '{}', '{}' FROM projects WHERE company_id = $1
), managed AS MATERIALIZED (
    SELECT scope.id, m.user_id
    FROM memberships m, managed_scopes(as_reader($1, m.user_id, NULL), ARRAY(SELECT id FROM work)) scope
    WHERE m.company_id = $1
)
SELECT id, visibility = 'private' AS private, responsible_user_id, sources, scopes,
    ARRAY(SELECT user_id FROM managed WHERE managed.id = work.id) AS managers,
    array_remove(ARRAY(
        SELECT work.description
        UNION ALL SELECT description FROM description_revisions WHERE issue_id = work.id
        UNION ALL SELECT body FROM issue_comments WHERE issue_id = work.id AND author_type <> 'system' AND body <> ''
        UNION ALL SELECT body FROM documents d JOIN document_revisions r ON r.document_id = d.id WHERE d.issue_id = work.id
    ), NULL) AS texts,
    (SELECT count(*) FROM issue_comments WHERE issue_id = work.id AND author_type = 'system') AS notices,
    (
        SELECT count(*) FROM audit_events
        WHERE company_id = $1 AND entity_id = work.id::text AND action LIKE '%.owner_appointed'
    ) AS appointments
FROM work
