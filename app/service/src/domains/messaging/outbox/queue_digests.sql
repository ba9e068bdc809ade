-- Queues a digest for each channel whose time has come. It covers the time since the channel's last digest. A channel
-- whose receiver is disabled skips this one.
WITH due AS (
    SELECT id, digested_at FROM channels WHERE next_digest_at <= now() FOR NO KEY UPDATE SKIP LOCKED
), rescheduled AS (
    UPDATE channels c SET digested_at = now(), next_digest_at = next_digest(digest, digest_hour)
    FROM due WHERE c.id = due.id
    RETURNING company_id, receiver_id, c.id, due.digested_at
)
INSERT INTO deliveries (company_id, receiver_id, channel_id, since, kind)
SELECT *, 'digest' FROM rescheduled WHERE receiver_id IN (SELECT id FROM live_receivers)
