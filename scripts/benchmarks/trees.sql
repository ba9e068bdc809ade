-- Adds open trees that :'reader' owns, ten subtasks to a task: TREE-0 with 10 tasks, and TREE-10000 to TREE-60000 with
-- 10,000 each. In the last three, every second task is assigned.
INSERT INTO issues (
    id, company_id, issue_number, identifier, title, status, priority, parent_id, scopes, assignee_user_id,
    responsible_user_id, created_by_user_id
)
SELECT md5(tree || '.' || n)::uuid, :'company', 10000000 + tree * 10000 + n, 'TREE-' || tree * 10000 + n, 'Sample task',
    'backlog', 'medium', CASE WHEN n > 0 THEN md5(tree || '.' || (n - 1) / 10)::uuid END, '{}',
    CASE WHEN tree > 3 AND n % 2 = 1 THEN 'sample-' || n % 20 END, :'reader', :'reader'
FROM generate_series(0, 6) tree, generate_series(0, CASE tree WHEN 0 THEN 9 ELSE 9999 END) n ORDER BY tree, n;
