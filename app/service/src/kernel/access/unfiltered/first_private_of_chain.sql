-- Climbs from the task $1 over unsealed edges to private tasks, handoffs before parents, and gives the last one.
WITH RECURSIVE chain (id, step) AS (
    SELECT $1::uuid, 0
    UNION ALL
    SELECT coalesce(
        (SELECT id FROM issues WHERE id = i.handoff_from_id AND visibility = 'private' AND NOT i.handoff_sealed),
        (SELECT id FROM issues WHERE id = i.parent_id AND visibility = 'private' AND NOT i.parent_sealed)
    ), step + 1
    FROM chain JOIN issues i USING (id)
)
SELECT id AS "id!: IssueId" FROM chain WHERE id IS NOT NULL ORDER BY step DESC LIMIT 1
