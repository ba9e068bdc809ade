-- Hangs the tasks that were cut off from the restored tasks $2 under them again. $1 is whoever restores, and tasks
-- nest at most $3 levels deep. Each cut edge gets this one chance.
WITH RECURSIVE cut AS (
    DELETE FROM cut_edges edge
    WHERE source_id = ANY ((SELECT $2::uuid[])::uuid[]) AND EXISTS (SELECT FROM issues WHERE id = issue_id OFFSET 0)
    RETURNING edge.*, has_moved_since(edge) AS has_moved
), above (id) AS (
    -- The restored tasks, and all that they hang from. Mending an edge from one of these could close a cycle.
    SELECT unnest((SELECT $2)) WHERE EXISTS (TABLE cut)
    UNION
    SELECT source FROM above, LATERAL (SELECT * FROM issues WHERE id = above.id OFFSET 0) i,
        unnest(ARRAY[i.parent_id, i.handoff_from_id]) source
    WHERE source IS NOT NULL
), mendable AS (
    SELECT cut.*, source.scopes AS source_scopes FROM cut,
        LATERAL (SELECT visibility FROM issues WHERE id = cut.issue_id OFFSET 0) task,
        LATERAL (SELECT scopes FROM issues WHERE id = cut.source_id OFFSET 0) source
    WHERE NOT has_moved AND cut.issue_id NOT IN (TABLE above)
        -- Nobody chose to hide an open task.
        AND (task.visibility = 'private' OR cardinality(source.scopes) = 0)
        AND (kind <> 'parent' OR $3 >= depth_of(source_id) + (
            WITH RECURSIVE subtree (id, level) AS (
                SELECT cut.issue_id, 1
                UNION ALL
                SELECT child.id, level + 1 FROM subtree, LATERAL (SELECT id FROM issues WHERE parent_id = subtree.id OFFSET 0) child
            )
            SELECT max(level) FROM subtree
        ))
), edge AS (
    -- The task may have gained secrets while it was cut off, so only its manager lets the source's readers back in.
    SELECT *, cardinality(source_scopes) > 0 AND NOT (inherits AND issue_id IN (
        SELECT id FROM managed_issues($1, ARRAY(SELECT issue_id FROM mendable WHERE inherits))
    )) AS sealed
    FROM mendable
), mended AS (
    SELECT issue_id,
        (array_agg(source_id) FILTER (WHERE kind = 'parent'))[1] AS parent_id,
        (array_agg(source_id) FILTER (WHERE kind = 'handoff'))[1] AS handoff_from_id,
        bool_or(sealed) FILTER (WHERE kind = 'parent') AS parent_sealed,
        bool_or(sealed) FILTER (WHERE kind = 'handoff') AS handoff_sealed,
        array_agg(scope) FILTER (WHERE NOT sealed AND scope = ANY (born_in)) AS born_in,
        array_agg(scope) FILTER (WHERE NOT sealed AND scope = ANY (moved_into) AND scope = source_id) AS moved_into
    FROM edge LEFT JOIN LATERAL unnest(source_scopes) scope ON true
    GROUP BY issue_id
)
UPDATE issues i SET
    parent_id = coalesce(mended.parent_id, i.parent_id),
    parent_sealed = coalesce(mended.parent_sealed, i.parent_sealed),
    handoff_from_id = coalesce(mended.handoff_from_id, i.handoff_from_id),
    handoff_sealed = coalesce(mended.handoff_sealed, i.handoff_sealed),
    born_in = joined(i.born_in, mended.born_in),
    moved_into = joined(i.moved_into, mended.moved_into),
    updated_at = CASE WHEN mended.parent_id IS NULL THEN updated_at ELSE now() END
FROM mended
-- `= ANY` cannot be hashed, which keeps the planner from reading every task.
WHERE i.id = ANY (ARRAY[mended.issue_id])
RETURNING i.id, mended.parent_id IS NOT NULL AS "has_parent_again!"
