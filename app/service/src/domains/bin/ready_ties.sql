-- The ties of the tasks $1 that have no end in the bin. The document that holds a mention is an end of it too.
WITH ready AS MATERIALIZED (
    SELECT DISTINCT ON (tie.id) tie.* FROM unnest($1::uuid[]) task, LATERAL (
        SELECT * FROM bin_rows WHERE owner_id = task
        UNION ALL SELECT * FROM bin_rows WHERE tied_to_id = task
        OFFSET 0
    ) tie
    WHERE tied_to_id IS NOT NULL AND NOT EXISTS (
        SELECT FROM unnest(ARRAY[tie.owner_id, tie.tied_to_id, (tie.data ->> 'source_id')::uuid]) tie_end,
            LATERAL (SELECT FROM bin_entries WHERE id = tie_end OFFSET 0) entry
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
