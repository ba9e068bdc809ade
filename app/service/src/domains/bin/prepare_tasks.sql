-- Brings the copies of the tasks $1 in line with what has changed since they were deleted. The tasks $2 will be private.
WITH task AS (
    SELECT r.id AS row_id, old.* FROM bin_rows r, jsonb_populate_record(NULL::issues, data) old
    WHERE owner_id = ANY ((SELECT $1::uuid[])::uuid[]) AND table_name = 'issues'
), changed AS (
    SELECT row_id, jsonb_build_object(
        'project_id', edges -> 'project' -> 'source',
        'project_sealed', coalesce(edges -> 'project' -> 'sealed', 'false'),
        'parent_id', edges -> 'parent' -> 'source',
        'parent_sealed', coalesce(edges -> 'parent' -> 'sealed', 'false'),
        'handoff_from_id', edges -> 'handoff' -> 'source',
        'handoff_sealed', coalesce(edges -> 'handoff' -> 'sealed', 'false'),
        -- Work that has been opened holds nothing back.
        'born_in', ARRAY(
            SELECT birthplace FROM unnest(born_in) birthplace
            WHERE NOT EXISTS (SELECT FROM issues WHERE id = birthplace AND visibility = 'open' OFFSET 0)
                AND NOT EXISTS (SELECT FROM projects WHERE id = birthplace AND visibility = 'open' OFFSET 0)
        ),
        -- A cascade refuses to hide a misplaced task, but nobody can move one out while it is in the bin.
        'misplaced_in', CASE WHEN id IN (SELECT unnest((SELECT $2::uuid[]))) THEN '{}' ELSE misplaced_in END,
        'label_ids', ARRAY(
            SELECT label FROM unnest(label_ids) WITH ORDINALITY kept (label, place)
            WHERE EXISTS (SELECT FROM labels WHERE id = label OFFSET 0) ORDER BY place
        ),
        'goal_id', (SELECT id FROM goals WHERE id = task.goal_id),
        -- Work that was cut short goes back to `todo`, as it does when its run is cancelled.
        'checkout_run_id', CASE WHEN NOT run_has_ended THEN checkout_run_id END,
        'status', CASE WHEN run_has_ended AND status = 'in_progress' THEN 'todo' ELSE status END
    ) AS columns
    FROM task, LATERAL (
        -- The edges whose sources exist, or are coming back too. A private task lets in only the readers of a source
        -- that it has inherited from all along. The cascade takes the seal off where the source is open.
        SELECT jsonb_object_agg(kind, jsonb_build_object(
            'source', source_id,
            'sealed', cardinality(task.scopes) > 0 AND NOT inherits
        ))
        FROM cut_edges WHERE issue_id = task.id AND (
            source_id IN (SELECT unnest((SELECT $1))) OR EXISTS (SELECT FROM owners WHERE id = source_id OFFSET 0)
        )
    ) mended (edges), LATERAL (
        SELECT EXISTS (SELECT FROM runs WHERE id = task.checkout_run_id AND status <> 'running' OFFSET 0)
    ) checkout (run_has_ended)
)
UPDATE bin_rows SET data = data || columns FROM changed
-- `= ANY` cannot be hashed, which keeps the planner from reading the whole bin.
WHERE id = ANY (ARRAY[row_id])
