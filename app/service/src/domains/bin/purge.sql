-- Removes the entries $1, those of the documents and files of the tasks among them, and all else that was kept for them.
-- A trigger lists their files for the sweep.
WITH entry AS (
    DELETE FROM bin_entries
    WHERE id = ANY ((SELECT $1::uuid[])::uuid[]) OR issue_id = ANY ((SELECT $1)::uuid[])
    RETURNING id, kind, issue_id
), copies AS (
    DELETE FROM bin_rows
    WHERE owner_id = ANY (ARRAY(SELECT id FROM entry)) OR tied_to_id = ANY ((SELECT $1)::uuid[]) OR (
        -- A document's mentions are kept as ties of its task.
        owner_id = ANY (ARRAY(SELECT issue_id FROM entry WHERE kind = 'document')) AND table_name = 'issue_mentions'
        AND (data ->> 'source_id')::uuid IN (SELECT id FROM entry)
    )
    RETURNING (data ->> 'id')::uuid AS id
), retries AS (
    -- These hold a digest of the request, against which a guess at its text could be tested.
    DELETE FROM idempotency_keys WHERE (entity_id IN (SELECT id FROM copies)) IS TRUE
), edges AS (
    -- A task that is still in the bin keeps its edge, so that a private source goes on hiding it.
    DELETE FROM cut_edges
    WHERE issue_id = ANY ((SELECT $1)::uuid[])
        OR (source_id = ANY ((SELECT $1)::uuid[]) AND NOT EXISTS (SELECT FROM bin_entries WHERE id = cut_edges.issue_id OFFSET 0))
), messages AS (
    DELETE FROM deliveries WHERE status = 'pending' AND issue_id = ANY ($1)
)
SELECT id AS "id!: Uuid", kind AS "kind!", issue_id AS "issue_id!: IssueId" FROM entry
