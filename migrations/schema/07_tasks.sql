-- The tree of tasks, their blockers, mentions, holds and totals.

-- These tasks, these projects', and all under them by parent or handoff edges, hidden or not.
CREATE OR REPLACE FUNCTION descendants(tasks uuid[], projects uuid[]) RETURNS uuid[] LANGUAGE sql STABLE AS $$
    WITH RECURSIVE reached (id) AS (
        (SELECT unnest(tasks) UNION SELECT i.id FROM unnest(projects) p (id), LATERAL (SELECT id FROM issues WHERE project_id = p.id OFFSET 0) i)
        UNION
        SELECT below.id FROM reached, LATERAL (
            SELECT id FROM issues WHERE parent_id = reached.id
            UNION ALL SELECT id FROM issues WHERE handoff_from_id = reached.id
        ) below
    )
    SELECT ARRAY(TABLE reached)
$$;

-- A task without a parent is at depth 1.
CREATE OR REPLACE FUNCTION depth_of(task uuid) RETURNS integer LANGUAGE sql STABLE AS $$
    WITH RECURSIVE above (id, depth) AS (
        SELECT task, 1
        UNION ALL
        SELECT (SELECT parent_id FROM issues WHERE id = above.id), depth + 1 FROM above WHERE id IS NOT NULL
    )
    SELECT max(depth) FROM above WHERE id IS NOT NULL
$$;

CREATE OR REPLACE VIEW open_blockers AS
    SELECT b.issue_id, b.blocker_id FROM issue_blockers b JOIN issues i ON i.id = b.blocker_id
    WHERE i.status NOT IN ('done', 'cancelled');

CREATE OR REPLACE VIEW held_issues AS
    SELECT m.issue_id, m.hold_id, m.depth, m.status_before, h.mode, h.root_issue_id, h.reason, h.created_at
    FROM tree_hold_members m JOIN tree_holds h ON h.id = m.hold_id WHERE m.held;

CREATE OR REPLACE FUNCTION number_of(issue uuid) RETURNS integer LANGUAGE sql STABLE RETURN (SELECT issue_number FROM issues WHERE id = issue);

-- Stores the tasks' numbers on a blocker or mention, so that an index can list them in order.
CREATE OR REPLACE FUNCTION number_tie() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_TABLE_NAME = 'issue_blockers' THEN
        NEW.waiter_number := number_of(NEW.issue_id);
        NEW.blocker_number := number_of(NEW.blocker_id);
    ELSE
        NEW.source_number := number_of(NEW.issue_id);
        NEW.target_number := number_of(NEW.target_id);
    END IF;
    RETURN NEW;
END
$$;

CREATE OR REPLACE TRIGGER blockers_are_numbered BEFORE INSERT ON issue_blockers FOR EACH ROW EXECUTE FUNCTION number_tie();

CREATE OR REPLACE TRIGGER mentions_are_numbered BEFORE INSERT ON issue_mentions FOR EACH ROW EXECUTE FUNCTION number_tie();

-- Each blocker and mention, seen from either end.
CREATE OR REPLACE VIEW ties (kind, near_id, far_id, far_number, source_kind, source_id) AS
    SELECT 'blocked_by'::text, issue_id, blocker_id, blocker_number, NULL::text_kind, NULL::uuid FROM issue_blockers
    UNION ALL SELECT 'blocks', blocker_id, issue_id, waiter_number, NULL, NULL FROM issue_blockers
    UNION ALL SELECT 'outbound', issue_id, target_id, target_number, source_kind, source_id FROM issue_mentions
    UNION ALL SELECT 'inbound', target_id, issue_id, source_number, source_kind, source_id FROM issue_mentions;

-- Keeps `issue_totals` equal to the counts of tasks, so that the dashboard scans none. It leaves conversations out.
CREATE OR REPLACE FUNCTION keep_issue_totals() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changes total_change[] := '{}';
BEGIN
    IF TG_OP <> 'DELETE' THEN
        changes := ARRAY(SELECT (company_id, visibility, status, 1, priority)::total_change FROM added WHERE NOT is_conversation);
    END IF;
    IF TG_OP <> 'INSERT' THEN
        changes := changes || ARRAY(SELECT (company_id, visibility, status, -1, priority)::total_change FROM removed WHERE NOT is_conversation);
    END IF;
    -- In order, so that two writers cannot deadlock. The subquery hides the array's length, so that one plan is kept.
    INSERT INTO issue_totals (company_id, visibility, status, priority, shard, total)
    SELECT company_id, visibility, status, priority, pg_backend_pid() % 16, sum(amount) FROM unnest((SELECT changes))
    GROUP BY 1, 2, 3, 4 HAVING sum(amount) <> 0 ORDER BY 1, 2, 3, 4
    ON CONFLICT (company_id, visibility, status, priority, shard) DO UPDATE SET total = issue_totals.total + excluded.total;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER issues_add_to_totals AFTER INSERT ON issues
    REFERENCING NEW TABLE added EXECUTE FUNCTION keep_issue_totals();

CREATE OR REPLACE TRIGGER issues_move_in_totals AFTER UPDATE ON issues
    REFERENCING OLD TABLE removed NEW TABLE added EXECUTE FUNCTION keep_issue_totals();

CREATE OR REPLACE TRIGGER issues_leave_totals AFTER DELETE ON issues
    REFERENCING OLD TABLE removed EXECUTE FUNCTION keep_issue_totals();

-- Keeps other writers off a task's row until the transaction ends. This is `PartLock::Task`.
CREATE OR REPLACE FUNCTION lock_task(task uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM issues WHERE id = task FOR NO KEY UPDATE;
END
$$;
