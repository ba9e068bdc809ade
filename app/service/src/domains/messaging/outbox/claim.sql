-- Takes the message that has been due for longest among the receivers that are free, and leases its receiver for $1
-- seconds. A receiver therefore has one message under way at a time, however many servers are sending.
WITH next AS (
    SELECT d.id FROM receivers r, LATERAL (
        SELECT id, due_at FROM deliveries
        WHERE receiver_id = r.id AND status = 'pending' AND due_at <= now() ORDER BY due_at LIMIT 1
    ) d
    WHERE r.free_at <= now() AND r.id IN (SELECT id FROM live_receivers)
    ORDER BY d.due_at LIMIT 1
    FOR NO KEY UPDATE OF r SKIP LOCKED
), taken AS (
    -- The conditions are repeated, because another server may have settled the message meanwhile.
    UPDATE deliveries SET attempts = attempts + 1
    WHERE id = (TABLE next) AND status = 'pending' AND due_at <= now()
    RETURNING *
)
UPDATE receivers r SET free_at = now() + make_interval(secs => $1) FROM taken d WHERE r.id = d.receiver_id
RETURNING d.id, d.company_id, d.receiver_id, d.kind, d.recipient_user_id, d.issue_id, d.comment_id, d.run_id, d.since,
    d.attempts, d.failures, d.created_at, r.kind AS receiver_kind, r.url, r.sealed_secret,
    (SELECT address FROM channels WHERE id = d.channel_id) AS channel
