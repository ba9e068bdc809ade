-- Adds the next revision of the document with key $3 on task $2. The caller holds the task's row lock, which keeps
-- the revision numbers in order.
WITH touched AS (
    UPDATE issues SET updated_at = clock_timestamp() WHERE id = $2
), document AS (
    INSERT INTO documents AS d (company_id, issue_id, key, latest_revision_number) VALUES ($1, $2, $3, 1)
    ON CONFLICT (issue_id, key) DO UPDATE SET latest_revision_number = d.latest_revision_number + 1
    RETURNING id, latest_revision_number
)
INSERT INTO document_revisions
    (company_id, document_id, revision_number, title, body, change_summary, created_by_user_id, created_by_agent_id)
SELECT $1, id, latest_revision_number, $4, $5, $6, $7, $8 FROM document
RETURNING document_id, revision_number
