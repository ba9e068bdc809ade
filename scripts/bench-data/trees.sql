-- Adds open trees that :'reader' owns, ten subtasks to a task, every second task assigned: one of 10 tasks
-- (TREE-0 is its root) and three of 10,000 (TREE-10000, TREE-20000 and TREE-30000).
INSERT INTO issues (
    id, company_id, issue_number, identifier, title, status, priority, parent_id, scopes, assignee_user_id,
    responsible_user_id, created_by_user_id
)
SELECT md5(tree || '.' || n)::uuid, :'company', 10000000 + tree * 10000 + n, 'TREE-' || tree * 10000 + n, 'Sample task',
    'backlog', 'medium', CASE WHEN n > 0 THEN md5(tree || '.' || (n - 1) / 10)::uuid END, '{}',
    CASE WHEN n % 2 = 1 THEN 'sample-' || n % 20 END, :'reader', :'reader'
FROM generate_series(0, 3) tree, generate_series(0, CASE tree WHEN 0 THEN 9 ELSE 9999 END) n ORDER BY tree, n;
VACUUM ANALYZE;
