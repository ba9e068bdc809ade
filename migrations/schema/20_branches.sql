-- The branches that belong with a task, as one reader sees them: those of its tree and of its subtasks, and those that
-- it worked on before it moved. One with nothing to show yet is left out.
CREATE OR REPLACE FUNCTION task_branches(reader reader, task uuid) RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    -- Every task page asks, and many companies have no code.
    IF NOT EXISTS (SELECT FROM branches WHERE company_id = reader.company_id) THEN
        RETURN;
    END IF;
    RETURN QUERY
    WITH RECURSIVE above AS (
        SELECT i.id, i.parent_id, i.visibility FROM readable_issues(reader) i WHERE i.id = task
        UNION ALL
        SELECT i.id, i.parent_id, i.visibility FROM above, LATERAL (
            SELECT * FROM readable_issues(reader) WHERE id = above.parent_id OFFSET 0
        ) i
        -- Private work under an open task is a tree of its own.
        WHERE i.visibility = above.visibility
    ), below AS (
        SELECT task AS id
        UNION ALL
        SELECT i.id FROM below, LATERAL (SELECT id FROM readable_issues(reader) WHERE parent_id = below.id OFFSET 0) i
    ), family AS (
        -- The limit ends the walk, nearest subtasks first.
        SELECT id FROM above UNION (SELECT id FROM below LIMIT 1000)
    ), folder AS (
        SELECT w.id FROM family, LATERAL (
            SELECT id FROM execution_workspaces WHERE source_issue_id = family.id AND status = 'active'
            UNION ALL SELECT workspace_id FROM branches WHERE issue_id = family.id
            OFFSET 0
        ) w
        UNION SELECT workspace_id FROM runs WHERE issue_id = task
    )
    SELECT b.workspace_id FROM folder, LATERAL (SELECT * FROM branches WHERE workspace_id = folder.id OFFSET 0) b
    WHERE (b.head IS NOT NULL OR b.rewritten_from IS NOT NULL OR b.notes <> '{}') AND meets_restrictions(reader, b.workspace_id);
END
$$;
