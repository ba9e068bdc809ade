-- A new task's audit entry is written before its row, so the entry says whether the task is open.
CREATE OR REPLACE FUNCTION queue_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, issue_id, comment_id)
    SELECT e.company_id, receiver_id, channel_id, kind, entity_id::uuid, (details ->> 'commentId')::uuid
    FROM added e JOIN subscriptions s ON s.company_id = e.company_id AND kind = CASE
        WHEN action = 'issue.created' THEN 'issue_created'
        WHEN action = 'issue.comment_added' THEN 'comment_added'
        WHEN action IN ('issue.updated', 'issue.cancelled', 'issue.restored', 'issue.checked_out', 'issue.released') THEN 'issue_updated'
    END::message_kind
    -- Work that is private already is not even queued.
    WHERE 'open' = CASE
        WHEN action = 'issue.created' THEN details ->> 'visibility'
        WHEN entity_type = 'issue' THEN (SELECT visibility::text FROM issues WHERE id = entity_id::uuid)
    END
    ORDER BY seq;
    RETURN NULL;
END
$$;
