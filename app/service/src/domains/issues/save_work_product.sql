-- Inserts or updates work product $1. If it is primary ($11), the task's other product of its type stops being so.
WITH demoted AS (
    UPDATE work_products SET is_primary = false WHERE $11 AND is_primary AND issue_id = $3 AND type = $4 AND id <> $1
)
INSERT INTO work_products (id, company_id, issue_id, type, provider, title, url, external_id, status, review_state,
    is_primary, summary, metadata, created_by_agent_id, responsible_user_id)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15)
ON CONFLICT (id) DO UPDATE SET type = $4, provider = $5, title = $6, url = $7, external_id = $8, status = $9,
    review_state = $10, is_primary = $11, summary = $12, metadata = $13, updated_at = clock_timestamp()
RETURNING *
