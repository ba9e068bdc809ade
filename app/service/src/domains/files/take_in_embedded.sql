-- In company $2, user $3 (through agent $4) has written a text on task $5 (comment $6) that names the files $7.
-- $1 is the same writer as a reader. Returns the files that the task gains.
WITH draft AS (
    UPDATE assets SET issue_id = $5, issue_comment_id = $6
    WHERE id = ANY ($7) AND company_id = $2 AND issue_id IS NULL AND run_id IS NULL
        AND responsible_user_id = $3 AND created_by_agent_id IS NOT DISTINCT FROM $4
    RETURNING id, original_filename
), copy AS (
    -- A copy answers to the id in the text, so the text stays as it was typed.
    INSERT INTO assets (id, company_id, issue_id, issue_comment_id, original_filename, content_type, byte_size, sha256,
        responsible_user_id, created_by_agent_id, other_id, copy_of)
    SELECT gen_random_uuid(), $2, $5, $6, original_filename, content_type, byte_size, sha256,
        $3, $4, named, coalesce(copy_of, id)
    FROM unnest($7::uuid[]) named, LATERAL (
        SELECT * FROM assets a
        WHERE (id = named OR other_id = named) AND EXISTS (SELECT FROM readable_issues($1) WHERE id = a.issue_id)
        -- The lock keeps the bytes from being swept before the copy is committed.
        LIMIT 1 FOR KEY SHARE
    ) original
    WHERE NOT EXISTS (SELECT FROM assets WHERE issue_id = $5 AND (id = named OR other_id = named))
    RETURNING id, original_filename
)
SELECT id AS "id!: foldback_model::FileId", original_filename AS "name!" FROM draft UNION ALL TABLE copy
