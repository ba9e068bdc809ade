-- The ties of the tasks $1 that have no end in the bin. The document that holds a mention is an end of it too.
WITH ready AS MATERIALIZED (
    SELECT * FROM bin_rows tie
    WHERE (owner_id = ANY ((SELECT $1::uuid[])::uuid[]) OR tied_to_id = ANY ((SELECT $1)::uuid[])) AND tied_to_id IS NOT NULL
        AND NOT EXISTS (
            SELECT FROM bin_entries WHERE id IN (tie.owner_id, tie.tied_to_id, (tie.data ->> 'source_id')::uuid) OFFSET 0
        )
), freed AS (
    -- A hold that was released meanwhile does not take its member again.
    UPDATE bin_rows SET data = data || '{"held": false}'
    WHERE id = ANY (ARRAY(
        SELECT id FROM ready WHERE table_name = 'tree_hold_members'
            AND (SELECT released_at FROM tree_holds WHERE id = (data ->> 'hold_id')::uuid) IS NOT NULL
    ))
)
SELECT id AS "id!", owner_id AS "owner_id!: IssueId", tied_to_id AS "tied_to_id!: IssueId",
    table_name = 'issue_blockers' AS "is_blocker!",
    -- A mention lasts as long as its text names the task, which may have been edited or deleted meanwhile.
    table_name <> 'issue_mentions' OR EXISTS (
        SELECT FROM issue_texts
        WHERE source_id = (data ->> 'source_id')::uuid
            AND body ~* (SELECT replace(identifier, '-', '-0*') || '(?![0-9])' FROM issues WHERE id = tied_to_id)
        OFFSET 0
    ) AS "still_holds!"
FROM ready ORDER BY id
