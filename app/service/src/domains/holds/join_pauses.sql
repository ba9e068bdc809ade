-- Adds the task $3, whose status is $4, to every pause that holds the task $2. The tasks under it join too, as far as
-- the reader $1 can read them.
WITH RECURSIVE joining (hold_id, id, depth, status) AS (
    SELECT hold_id, $3::uuid, depth + 1, $4::issue_status FROM held_issues WHERE issue_id = $2 AND mode = 'pause'
    UNION ALL
    SELECT hold_id, child.id, depth + 1, child.status FROM joining, LATERAL (
        SELECT id, status FROM readable_issues($1) WHERE parent_id = joining.id
        OFFSET 0 -- Keeps this an index probe for each parent.
    ) child
)
INSERT INTO tree_hold_members (company_id, hold_id, issue_id, depth, status_before, skipped, held)
SELECT ($1::reader).company_id, hold_id, id, depth, status, false, true FROM joining
ON CONFLICT (hold_id, issue_id) DO UPDATE SET held = true, depth = excluded.depth
