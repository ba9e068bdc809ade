-- The branch of workspace $2, if reader $1 can read that.
SELECT b.name, b.base_branch, b.head, b.merge_base, b.rewritten_from, b.commit_count, b.file_count, b.added, b.removed,
    b.notes, b.holds_secret, b.updated_at,
    b.commits AS "commits!: Json<Vec<BranchCommit>>",
    visibility_of(b.workspace_id) = 'private' AS "is_private!",
    (
        SELECT r.url FROM repositories r
        WHERE r.id = b.repository_id AND EXISTS (SELECT FROM readable_projects($1) WHERE id = r.project_id)
    ) AS "remote_url?",
    to_jsonb(task) - 'scopes' AS "task?: Json<BranchTask>",
    -- A reader of the task has a reason on one of its scopes, and that could be any of them.
    task.id IS NOT NULL AND NOT EXISTS (
        SELECT FROM restricted_scopes(b.workspace_id) work WHERE cardinality(task.scopes) = 0 OR NOT work.scopes @> task.scopes
    ) AS "can_quote!"
FROM branches b
JOIN execution_workspaces w ON w.id = b.workspace_id
LEFT JOIN LATERAL (
    SELECT id, identifier, title, status, assignee_agent_id AS "assigneeAgentId", scopes FROM readable_issues($1)
    WHERE id IN (b.issue_id, w.source_issue_id) ORDER BY id IS NOT DISTINCT FROM b.issue_id DESC LIMIT 1
) task ON true
WHERE b.workspace_id = $2 AND meets_restrictions($1, b.workspace_id)
