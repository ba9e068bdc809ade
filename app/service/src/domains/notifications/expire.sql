-- Deletes up to $3 old items with all their rows. An item that is read or archived is kept for $1 days, and any other
-- for $2. It looks in each member's inbox, so that the table needs no index by age.
WITH expired AS (
    SELECT head.id, m.user_id
    FROM memberships m,
        (VALUES (false, false, $2::integer), (false, true, $1::integer), (true, false, $1), (true, true, $1))
            kept (is_archived, is_read, days),
        LATERAL (
            SELECT id FROM notifications n
            WHERE n.user_id = m.user_id AND n.company_id = m.company_id AND n.is_archived = kept.is_archived
                AND n.is_read = kept.is_read AND n.shown_at < now() - make_interval(days => kept.days)
            FOR UPDATE SKIP LOCKED
        ) head
    LIMIT $3
)
DELETE FROM notifications WHERE ctid = ANY (ARRAY(
    SELECT part.ctid FROM expired,
        LATERAL (SELECT ctid FROM notifications n WHERE n.id = expired.id AND n.user_id = expired.user_id OFFSET 0) part
))
