-- Records the work that a holder (a run, a workspace, an approval, a routine or a status card) may quote. Its
-- restrictions only grow. `meets_restrictions`, beside the predicate, tests them.

CREATE OR REPLACE TRIGGER restrictions_stand BEFORE DELETE OR TRUNCATE ON restrictions EXECUTE FUNCTION refuse_rewrite();

-- Restricts the holders to those who can read each of `served`: a task, a project, a routine, an agent's hire while
-- that is not approved, or all that restricts another holder. The caller holds the company's lock.
CREATE OR REPLACE FUNCTION add_restrictions(company uuid, holders uuid[], served uuid[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    WITH approval AS (
        SELECT id FROM approvals WHERE id = ANY (served)
        UNION SELECT id FROM approvals WHERE hired_agent_id = ANY (served) AND status <> 'approved'
    ), other AS (
        SELECT * FROM restrictions WHERE holder_id = ANY (served || ARRAY(TABLE approval))
    ), task (numbers, is_private) AS (
        SELECT multirange(as_range(issue_number)), visibility = 'private' FROM issues WHERE id = ANY (served)
        UNION ALL SELECT multirange(as_range(issue_number)), true FROM deleted_scopes WHERE id = ANY (served) AND issue_number IS NOT NULL
        UNION ALL SELECT open_tasks, false FROM other
        UNION ALL SELECT private_tasks, true FROM other
    ), added AS (
        SELECT coalesce(range_agg(numbers) FILTER (WHERE NOT is_private), '{}') AS open_tasks,
            coalesce(range_agg(numbers) FILTER (WHERE is_private), '{}') AS private_tasks,
            ARRAY(
                SELECT id FROM projects WHERE id = ANY (served)
                UNION SELECT id FROM deleted_scopes WHERE id = ANY (served) AND issue_number IS NULL
                UNION SELECT unnest(projects) FROM other
            ) AS projects,
            ARRAY(TABLE approval UNION SELECT unnest(approvals) FROM other) AS approvals,
            ARRAY(SELECT id FROM routines WHERE id = ANY (served) UNION SELECT unnest(routines) FROM other) AS routines
        FROM task
    )
    INSERT INTO restrictions AS n
    SELECT holder, company, added.* FROM added, (SELECT DISTINCT unnest(holders)) given (holder)
    -- Most replies add nothing, and then nothing is written.
    WHERE holder IS NOT NULL AND NOT EXISTS (
        SELECT FROM restrictions WHERE holder_id = holder AND open_tasks @> added.open_tasks AND private_tasks @> added.private_tasks
            AND projects @> added.projects AND approvals @> added.approvals AND routines @> added.routines
    )
    -- In order, so that two writers cannot deadlock.
    ORDER BY holder
    ON CONFLICT (holder_id) DO UPDATE SET
        open_tasks = n.open_tasks + excluded.open_tasks,
        private_tasks = n.private_tasks + excluded.private_tasks,
        projects = joined(n.projects, excluded.projects),
        approvals = joined(n.approvals, excluded.approvals),
        routines = joined(n.routines, excluded.routines);
END
$$;

-- The runs whose agents may be working in a folder now. One that has been stopped counts until its processes are gone.
CREATE OR REPLACE FUNCTION runs_in_workspace(workspace uuid) RETURNS SETOF runs LANGUAGE sql STABLE AS $$
    SELECT * FROM runs WHERE status = 'running' AND workspace_id = workspace
    UNION ALL
    SELECT * FROM runs WHERE status <> 'running' AND workspace_id = workspace AND present_until > statement_timestamp()
$$;

-- A run shares its folder's files with the other runs in it, so the folder and those runs are restricted too.
CREATE OR REPLACE FUNCTION add_run_restrictions(run uuid, served uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    -- The shared mode of `PartLock::Workspace`. A run that is entering the folder either is among those found below,
    -- or waits, and then takes on what the folder has gained.
    PERFORM pg_advisory_xact_lock_shared(5, hashtext(workspace_id::text)) FROM runs
    WHERE id = run AND workspace_id IS NOT NULL;
    PERFORM add_restrictions(company_id, ARRAY[id, workspace_id] || ARRAY(
        SELECT id FROM runs_in_workspace(r.workspace_id)
    ), served) FROM runs r WHERE id = run;
END
$$;

CREATE OR REPLACE TRIGGER run_tasks_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON run_tasks EXECUTE FUNCTION refuse_rewrite();

CREATE OR REPLACE FUNCTION restrict_run_to_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_run_restrictions(NEW.holder_id, ARRAY[NEW.issue_id]);
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER run_tasks_add_restrictions AFTER INSERT ON run_tasks FOR EACH ROW EXECUTE FUNCTION restrict_run_to_task();

-- Whatever has quoted the approval is restricted too. Unless the approval is new, this needs the exclusive lock.
CREATE OR REPLACE FUNCTION add_approval_restrictions(company uuid, approval uuid, served uuid[]) RETURNS void LANGUAGE sql
RETURN add_restrictions(company, approval || ARRAY(
    SELECT holder_id FROM restrictions WHERE cardinality(approvals) > 0 AND approvals @> ARRAY[approval]
), served);

CREATE OR REPLACE FUNCTION restrict_approval_to_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_approval_restrictions(NEW.company_id, NEW.approval_id, ARRAY[NEW.issue_id]);
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER approval_tasks_add_restrictions AFTER INSERT ON approval_tasks FOR EACH ROW EXECUTE FUNCTION restrict_approval_to_task();

-- A holder is private if some member may be unable to read it.
CREATE OR REPLACE FUNCTION visibility_of(holder uuid) RETURNS visibility
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN CASE WHEN EXISTS (SELECT FROM restricted_scopes(holder)) THEN 'private' ELSE 'open' END;
END
$$;
