-- Fills the company :'company' with :tasks sample tasks in trees of ten, three comments each.
-- Every fifth tree is private. It belongs to one of twenty sample people, sits in their personal
-- project, and one in ten of those trees is shared with the user :'reader' and the agent :'agent'.
BEGIN;

INSERT INTO users (id, email, name)
SELECT 'sample-' || n, 'sample-' || n || '@example.com', 'Sample person ' || n FROM generate_series(0, 19) n;

INSERT INTO memberships (company_id, user_id, role)
SELECT :'company', 'sample-' || n, 'member' FROM generate_series(0, 19) n;

INSERT INTO projects (id, company_id, name, url_key, visibility, privacy_owner_user_id, personal_owner_user_id)
SELECT md5('personal' || n)::uuid, :'company', 'Personal', 'personal', 'private', 'sample-' || n, 'sample-' || n
FROM generate_series(0, 19) n;

INSERT INTO access_reasons (company_id, project_id, user_id, source)
SELECT company_id, id, personal_owner_user_id, 'project' FROM projects WHERE personal_owner_user_id IS NOT NULL;

-- Three children under the root, two under each child.
CREATE TEMPORARY TABLE plan ON COMMIT DROP AS
SELECT n, tree, place, tree % 5 = 0 AS private, tree / 5 % 20 AS person,
    md5('task' || n)::uuid AS id,
    md5('task' || tree * 10)::uuid AS root,
    CASE WHEN place > 0 THEN md5('task' || tree * 10 + (place - 2) / 2 * (place > 3)::int)::uuid END AS parent
FROM generate_series(0, :tasks - 1) n, LATERAL (SELECT n / 10 AS tree, n % 10 AS place) position;

INSERT INTO issues (
    id, company_id, issue_number, identifier, title, description, status, priority, project_id, parent_id, scopes,
    assignee_user_id, responsible_user_id, created_by_user_id, created_at, updated_at
)
SELECT p.id, c.id, n + 1, c.issue_prefix || '-' || n + 1, 'Sample task ' || n || ' topic' || n % 997,
    rpad('Sample description ' || md5(n::text), 300, ' lorem ipsum dolor sit amet'),
    (enum_range(NULL::issue_status))[1 + n % 7], (enum_range(NULL::issue_priority))[1 + n / 3 % 4],
    CASE WHEN private AND place = 0 THEN md5('personal' || person)::uuid END,
    parent,
    CASE WHEN private THEN ARRAY(
        SELECT DISTINCT scope FROM unnest(ARRAY[p.id, parent, root, md5('personal' || person)::uuid]) scope
        WHERE scope IS NOT NULL ORDER BY scope
    ) ELSE '{}' END,
    'sample-' || n % 20, 'sample-' || person, 'sample-' || person,
    now() - (:tasks - n) * interval '1 second', now() - (:tasks - n) * interval '1 second'
FROM plan p, companies c WHERE c.id = :'company' ORDER BY n;

INSERT INTO issue_counters VALUES (:'company', :tasks)
ON CONFLICT (company_id) DO UPDATE SET last_number = excluded.last_number;

INSERT INTO access_reasons (company_id, issue_id, user_id, source)
SELECT company_id, id, user_id, source::access_source
FROM issues, LATERAL (
    VALUES (responsible_user_id, 'owner'), (assignee_user_id, 'assignee'), (assignee_user_id, 'assignment')
) reason (user_id, source)
WHERE visibility = 'private';

INSERT INTO access_reasons (company_id, issue_id, user_id, agent_id, source)
SELECT :'company', id, user_id, agent_id, 'explicit'
FROM plan, (VALUES (:'reader', NULL), (NULL, :'agent'::uuid)) subject (user_id, agent_id)
WHERE place = 0 AND tree % 50 = 0;

-- The bulk of the rows, which are right by construction: their keys go unchecked, and their words are indexed at once.
SET LOCAL session_replication_role = replica;
SET LOCAL maintenance_work_mem = '512MB';
SELECT pg_get_indexdef('search_entries_by_word'::regclass) AS word_index \gset
DROP INDEX search_entries_by_word;

INSERT INTO issue_comments (id, company_id, issue_id, body, author_type, author_user_id)
SELECT md5('comment' || n || '.' || k)::uuid, :'company', id, 'Sample comment ' || k || ' on task ' || n, 'user',
    'sample-' || person
FROM plan, generate_series(1, 3) k;

-- The sample text is plain ASCII words, for which this split equals the server's. `^` marks a title's words.
INSERT INTO search_entries (source_id, company_id, issue_id, words)
SELECT source_id, :'company', issue_id, array_to_tsvector(array_remove(string_to_array(lower(content), ' '), ''))
FROM (
    SELECT id, id, title || ' ^' || replace(title, ' ', ' ^') || ' ' || description FROM issues
    UNION ALL SELECT id, issue_id, body FROM issue_comments
) source (source_id, issue_id, content);
:word_index;
SET LOCAL session_replication_role = origin;

-- The reader answers for a twentieth of the open tasks, so that their attention feed is long.
UPDATE issues SET responsible_user_id = :'reader' WHERE visibility = 'open' AND issue_number % 20 = 0;

INSERT INTO audit_events (company_id, action, actor_type, actor_id, entity_type, entity_id, details, created_at)
SELECT company_id, 'issue.created', 'user', created_by_user_id, 'issue', id, '{}', created_at FROM issues;

COMMIT;
