-- Gives the company of grow.sql ten notifications for each of its :tasks tasks, each about a comment. The user
-- :'reader' has one for every task, all unread, though they can read only a tenth of the private tasks. The sample
-- people share the rest, and have read all but the newest hundredth.
INSERT INTO notifications (id, company_id, user_id, kind, issue_id, comment_id, actor_user_id, created_at, shown_at, is_read)
SELECT md5('notification' || n)::uuid, :'company',
    CASE WHEN place = 0 THEN :'reader' ELSE 'sample-' || (n + place) % 20 END,
    'commented', md5('task' || n)::uuid, md5('comment' || n || '.1')::uuid, 'sample-' || n % 20, told_at, told_at,
    place > 0 AND n < :tasks * 0.99
FROM generate_series(0, :tasks - 1) n, generate_series(0, 9) place,
    LATERAL (SELECT now() - (:tasks - n) * interval '1 second' AS told_at) times
ORDER BY n;

-- A hundred more members follow an open task, BEN-12, and a private one, BEN-2, which is shared with each of them.
INSERT INTO users (id, email, name)
SELECT 'follower-' || n, 'follower-' || n || '@example.com', 'Sample follower ' || n FROM generate_series(1, 100) n;

INSERT INTO memberships (company_id, user_id, role)
SELECT :'company', 'follower-' || n, 'member' FROM generate_series(1, 100) n;

INSERT INTO access_reasons (company_id, issue_id, user_id, source)
SELECT :'company', id, 'follower-' || n, 'explicit' FROM issues, generate_series(1, 100) n WHERE identifier = 'BEN-2';

INSERT INTO issue_follows (company_id, issue_id, user_id, is_following)
SELECT :'company', id, 'follower-' || n, true FROM issues, generate_series(1, 100) n WHERE identifier IN ('BEN-2', 'BEN-12');

-- The owners and assignees of those tasks stop following them, and so do those of BEN-3 and BEN-13, which are then
-- followed by nobody.
INSERT INTO issue_follows (company_id, issue_id, user_id, is_following)
SELECT DISTINCT company_id, id, user_id, false
FROM issues, unnest(ARRAY[assignee_user_id, responsible_user_id, created_by_user_id]) user_id
WHERE identifier IN ('BEN-2', 'BEN-3', 'BEN-12', 'BEN-13');
