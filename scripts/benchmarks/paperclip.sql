-- Gives the one company of a Paperclip database :tasks sample tasks, in trees of ten, with three comments each and
-- their activity. The last word of a description is its tree's own; request.lua works it out in the same way.
BEGIN;
SELECT setseed(0) \g /dev/null

-- Made-up words, a few of them common and most of them rare.
SELECT array_agg(translate(left(md5(rank::text), 3 + rank % 6), '0123456789', 'ghilmnorst')) AS words
FROM (SELECT floor(random() ^ 3 * 2000)::int AS rank FROM generate_series(1, 100000)) draws \gset
CREATE TEMPORARY TABLE phrases ON COMMIT DROP AS
SELECT (place - 1) / 50 AS id, string_agg(word, ' ') AS text FROM unnest(:'words'::text[]) WITH ORDINALITY w (word, place) GROUP BY 1;

CREATE TEMPORARY TABLE plan ON COMMIT DROP AS
SELECT n, tree, gen_random_uuid() AS id, CASE WHEN place > 0 THEN tree * 10 + (place - 2) / 2 * (place > 3)::int END AS parent,
    ('{backlog,backlog,todo,todo,in_progress,in_review,done,done,done,cancelled}'::text[])[1 + floor(random() * 10)] AS status,
    ('{critical,high,high,medium,medium,medium,medium,low}'::text[])[1 + floor(random() * 8)] AS priority,
    1 + floor(random() * 10)::int AS agent, now() - (1 + random() * 180) * interval '1 day' AS at
FROM generate_series(0, :tasks - 1) n, LATERAL (SELECT n / 10 AS tree, n % 10 AS place) position;

INSERT INTO issues (
    id, company_id, project_id, parent_id, issue_number, identifier, title, description, status, priority, assignee_agent_id,
    created_by_user_id, responsible_user_id, created_at, updated_at
)
SELECT p.id, c.id, (ARRAY(SELECT id FROM projects ORDER BY name))[1 + p.tree / 5 % 5], above.id, p.n + 1, c.issue_prefix || '-' || p.n + 1,
    trim(right(title.text, 40)), left(body.text, 290) || ' ' || to_hex(p.tree * 2654435761 % (1 << 28) + (1 << 28)), p.status, p.priority,
    CASE WHEN p.status <> 'backlog' THEN (ARRAY(SELECT id FROM agents ORDER BY name))[p.agent] END, 'local-board', 'local-board', p.at, p.at
FROM companies c, plan p LEFT JOIN plan above ON above.n = p.parent
JOIN phrases title ON title.id = p.n % 1999 JOIN phrases body ON body.id = p.n % 1997 ORDER BY p.n;
UPDATE companies SET issue_counter = :tasks;

INSERT INTO issue_comments (company_id, issue_id, author_type, author_user_id, body, created_at, updated_at)
SELECT company_id, i.id, 'user', 'local-board', left(text, 120), created_at + k * interval '1 minute', created_at + k * interval '1 minute'
FROM issues i, generate_series(1, 3) k, phrases WHERE phrases.id = (issue_number * 3 + k) % 1993 ORDER BY issue_number, k;

INSERT INTO activity_log (company_id, actor_type, actor_id, entity_type, entity_id, action, details, created_at)
SELECT company_id, 'user', 'local-board', 'issue', id, 'issue.created', jsonb_build_object('title', title), created_at FROM issues
UNION ALL
SELECT company_id, 'user', 'local-board', 'issue', issue_id, 'issue.comment_added', jsonb_build_object('commentId', id), created_at FROM issue_comments;
COMMIT;
VACUUM ANALYZE;
CHECKPOINT;
