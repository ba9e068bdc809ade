-- Marks the items $3 of the person $2 in the company $1. It returns one row if any of them changed.
--
-- $4 is whether they are read, and $5 whether they are archived; null leaves either as it is. $6 is when a new snooze
-- ends, and $7 whether a present one ends now.
WITH wanted AS (
    SELECT n.id, place.shown_at, coalesce($5, n.is_archived) AS is_archived,
        -- A snoozed item stays unread.
        coalesce($4, n.is_read) AND place.shown_at <= clock_timestamp() AS is_read
    FROM unnest($3::uuid[]) item (id),
        LATERAL (SELECT * FROM notifications WHERE id = item.id AND user_id = $2 AND shown_at IS NOT NULL OFFSET 0) n,
        coalesce($6, CASE WHEN $7 AND n.shown_at > clock_timestamp() THEN n.created_at END, n.shown_at) place (shown_at)
), marked AS (
    UPDATE notifications n SET shown_at = w.shown_at, is_read = w.is_read, is_archived = w.is_archived
    FROM wanted w
    WHERE n.id = w.id AND n.user_id = $2 AND n.shown_at IS NOT NULL
        AND (n.shown_at, n.is_read, n.is_archived) <> (w.shown_at, w.is_read, w.is_archived)
    RETURNING n.user_id
)
SELECT FROM (SELECT DISTINCT user_id FROM marked) person, announce_inboxes($1, ARRAY[user_id])
