-- A page of the entries that the reader $1 may restore, newest first.
--
--   $2        only this kind
--   $3, $4    only those of the task with this id, or this identifier
--   $5 to $8  the window
WITH restorable AS MATERIALIZED (
    SELECT * FROM restorable_entries($1, ARRAY(
        SELECT id FROM bin_entries
        WHERE company_id = ($1::reader).company_id AND kind = coalesce($2, kind)
            AND issue_id = coalesce($3, issue_id) AND identifier = coalesce($4, identifier)
            -- A subtree's entries share their time, so this parts none from its top.
            AND deleted_at <= $5
    ))
), page AS MATERIALIZED (
    SELECT e.*, is_private, can_purge FROM restorable, LATERAL (SELECT * FROM bin_entries WHERE id = entry_id OFFSET 0) e
    -- A subtask is listed by itself only to those who cannot restore its parent.
    WHERE (deleted_at, id) < ($5, $6) AND (deleted_with_id IN (SELECT entry_id FROM restorable)) IS NOT TRUE
    ORDER BY deleted_at DESC, id DESC LIMIT $7 OFFSET $8
), subtasks AS MATERIALIZED (
    SELECT page.id AS top_id, subtask.id FROM page, binned_subtree(page.id) subtask WHERE level > 1
), counts AS MATERIALIZED (
    SELECT top_id, count(*) FROM subtasks
    WHERE (id IN (SELECT task_id FROM binned_access($1, ARRAY(SELECT id FROM subtasks)) WHERE is_readable)) IS TRUE
    GROUP BY top_id
)
SELECT page.id AS "id!", page.company_id AS "company_id!", kind AS "kind!", page.title AS "title!",
    issue_id AS "issue_id!", page.identifier AS "identifier!", coalesce(task.title, page.title) AS "issue_title!",
    coalesce(task.is_conversation, (
        SELECT data -> 'is_conversation' = 'true' FROM bin_rows WHERE owner_id = page.id AND table_name = 'issues'
    ), false) AS "is_conversation!",
    page.visibility AS "visibility!",
    CASE WHEN is_private THEN 'private' ELSE 'open' END::visibility AS "restored_visibility!: Visibility",
    coalesce(counts.count, 0) AS "subtask_count!",
    deleted_by_user_id AS "deleted_by_user_id!", deleted_by_agent_id AS "deleted_by_agent_id?",
    deleted_at AS "deleted_at!", expires_at AS "expires_at!", can_purge AS "can_purge!"
FROM page
LEFT JOIN counts ON top_id = page.id
LEFT JOIN LATERAL (SELECT title, is_conversation FROM readable_issues($1) WHERE id = page.issue_id OFFSET 0) task ON true
ORDER BY deleted_at DESC, page.id DESC
