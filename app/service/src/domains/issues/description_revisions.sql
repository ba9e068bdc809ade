-- A page ($4, $5) of task $2's earlier titles and descriptions, before revision $3, that reader $1 may see. The reader
-- can read the task, whose scopes are now $6.
--
-- People edit a secret out of a task so that they can publish it or move it, so each revision keeps the scopes that
-- the task had then.
SELECT issue_id, revision_number, title, description, replaced_by_user_id, replaced_by_agent_id, replaced_at
FROM description_revisions revision
WHERE issue_id = $2 AND revision_number < $3 AND (
    -- Everyone who can read the task now could read it then.
    cardinality(scopes) = 0
    OR (cardinality($6::uuid[]) > 0 AND scopes @> $6)
    -- Other revisions are for the task's owners, and for people with a reason on the old scopes. An agent gets none
    -- of them, because its run is restricted only by the task as it is now.
    OR (($1::reader).agent_id IS NULL AND (
        (SELECT owns_or_oversees(i, ($1::reader).user_id) FROM readable_issues($1) i WHERE i.id = $2)
        OR EXISTS (SELECT FROM can_read($1, revision.scopes))
    ))
)
ORDER BY revision_number DESC LIMIT $4 OFFSET $5
