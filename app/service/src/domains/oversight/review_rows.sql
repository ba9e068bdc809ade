-- A row for each reason on each of the tasks $2 that the reader $1 manages: those of the subject $3, or of everyone.
WITH task AS MATERIALIZED (
    SELECT id, issue_number, identifier, title, scopes, inherits_hidden($1, scopes, responsible_user_id)
    FROM managed_issues($1, $2)
), scope AS (
    -- A reason on a scope that is hidden from the reader is not listed.
    SELECT * FROM readable_scopes($1, ARRAY(SELECT DISTINCT unnest(scopes) FROM task))
), reason AS MATERIALIZED (
    SELECT r.*, scope.name, r.source = 'assignment' AND NOT EXISTS (
        SELECT FROM readable_issues($1)
        WHERE id = r.issue_id AND (assignee_user_id = r.user_id OR assignee_agent_id = r.agent_id)
        OFFSET 0
    ) AS old_assignment
    FROM scope, LATERAL (SELECT * FROM named_reasons WHERE scope_id = scope.id OFFSET 0) r
    WHERE subject_id = coalesce($3, subject_id)
)
SELECT task.id AS "issue_id!: IssueId", issue_number AS "issue_number!", identifier AS "identifier!", title AS "title!",
    subject_type AS "subject_type!", subject_id AS "subject_id!", subject_name AS "subject_display_name!",
    source AS "source!", r.id AS "grant_id!: GrantId", r.name AS "scope_name!", scope_id <> task.id AS "inherited!",
    granted_by_user_id, created_at AS "created_at!", expires_at,
    old_assignment AS "old_assignment!", suspended AS "suspended!", inherits_hidden AS "inherits_hidden!"
FROM task, unnest(task.scopes) held (id) JOIN reason r ON r.scope_id = held.id
