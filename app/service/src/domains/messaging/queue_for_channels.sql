-- Queues a message about each event for each channel of the company $1 that subscribes to its kind. The arrays have
-- one element for each event, in order.
--
-- Work that is private already is not even queued. A channel can read what a plugin can: open work only.
-- The reader 'plugin:' names no real plugin. It holds no reasons, and the privacy mode is never relaxed for it.
--
-- This runs for every new task and comment. Each array is wrapped in a subquery, which hides its length from the
-- planner. Otherwise a plan for one event looks cheaper than the cached plan, and every call is planned anew.
INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, issue_id, comment_id, run_id)
SELECT s.company_id, s.receiver_id, s.channel_id, event.kind, event.issue_id, event.comment_id, event.run_id
FROM unnest((SELECT $2::message_kind[]), (SELECT $3::uuid[]), (SELECT $4::uuid[]), (SELECT $5::uuid[]))
    WITH ORDINALITY event (kind, issue_id, comment_id, run_id, place)
JOIN subscriptions s ON s.company_id = $1 AND s.kind = event.kind
-- Naming `s` here defers the test until a channel is found, so a company without channels does not pay for it.
WHERE CASE s.kind
    -- A new task has no row yet. The subscriber passes it only if it is open.
    WHEN 'issue_created' THEN true
    WHEN 'run_finished' THEN meets_restrictions(as_reader($1, 'plugin:', NULL), event.run_id)
    ELSE EXISTS (SELECT FROM readable_issues(as_reader($1, 'plugin:', NULL)) WHERE id = event.issue_id OFFSET 0)
END
ORDER BY event.place
