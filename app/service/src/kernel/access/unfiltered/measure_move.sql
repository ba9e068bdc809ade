-- What moving the task $1 under the task $2 would do to the shape of the tree.
WITH RECURSIVE subtree (id, level) AS (
    SELECT $1::uuid, 1
    UNION ALL
    SELECT child.id, level + 1 FROM subtree, LATERAL (SELECT id FROM issues WHERE parent_id = subtree.id OFFSET 0) child
), above (id) AS (
    -- The new parent, and every task that it hangs from.
    SELECT $2::uuid
    UNION
    SELECT source FROM above JOIN issues i USING (id), unnest(ARRAY[i.parent_id, i.handoff_from_id]) source
    WHERE source IS NOT NULL
)
SELECT max(level) AS "levels!", bool_or(id = $2) AS "holds_parent!",
    -- The tasks above that were handed off from the subtree. Their handoff edges would close a cycle.
    ARRAY(
        SELECT i.id FROM issues i
        WHERE i.id = ANY (ARRAY(SELECT id FROM above))
            AND i.handoff_from_id IN (SELECT id FROM subtree)
            AND i.id NOT IN (SELECT id FROM subtree)
    ) AS "closing_handoffs!: Vec<IssueId>"
FROM subtree
