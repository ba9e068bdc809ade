-- A page ($4, $5) of task $2's earlier titles and descriptions, before revision $3, that reader $1 may see. The reader
-- can read the task, whose scopes are now $6.
SELECT issue_id, revision_number, title, description, replaced_by_user_id, replaced_by_agent_id, replaced_at
FROM description_revisions revision
WHERE issue_id = $2 AND revision_number < $3 AND EXISTS (SELECT FROM can_read_past($1, $2, revision.scopes, $6))
ORDER BY revision_number DESC LIMIT $4 OFFSET $5
