-- What a reader of a run, a workspace, an approval or a status card must be able to read: all that it may quote.

-- The tasks that a run worked on. Rows outlive their task, and one whose task is gone makes the run a tombstone.
ALTER TABLE needs RENAME TO run_tasks;
ALTER INDEX needs_pkey RENAME TO run_tasks_pkey;
DROP TRIGGER needs_stand ON run_tasks;

-- The tasks that an approval is about: those that its requester ever linked, and the one that they worked on.
ALTER TABLE approval_needs RENAME TO approval_tasks;
ALTER INDEX approval_needs_pkey RENAME TO approval_tasks_pkey;

-- One row a holder, which only grows. Tasks are kept as ranges of their numbers, so a long list takes a few bytes.
CREATE TABLE needs (
    holder_id     uuid PRIMARY KEY,
    company_id    uuid NOT NULL REFERENCES companies,
    -- By what they were when they were added.
    open_tasks    int4multirange NOT NULL,
    private_tasks int4multirange NOT NULL,
    projects      uuid[] NOT NULL,
    -- What these need is copied in. They are listed so that what they come to need later can follow.
    approvals     uuid[] NOT NULL
);
CREATE INDEX needs_by_approval ON needs USING gin (approvals) WHERE cardinality(approvals) > 0;
CREATE TRIGGER needs_stand BEFORE DELETE OR TRUNCATE ON needs EXECUTE FUNCTION refuse_rewrite();

-- Every task that ever went from open to private. Of a holder's open tasks, only these have to be looked at.
CREATE TABLE tasks_turned_private (
    company_id uuid PRIMARY KEY REFERENCES companies,
    numbers    int4multirange NOT NULL
);

-- A task or project that was private when it was deleted. Those who read it then keep a reason on its id.
CREATE TABLE deleted_scopes (
    id           uuid PRIMARY KEY,
    company_id   uuid NOT NULL REFERENCES companies,
    issue_number integer,
    UNIQUE (company_id, issue_number)
);

CREATE FUNCTION as_range(number integer) RETURNS int4range LANGUAGE sql IMMUTABLE RETURN int4range(number, number, '[]');

CREATE FUNCTION joined(ids uuid[], more uuid[]) RETURNS uuid[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT unnest(ids) UNION SELECT unnest(more));

-- Makes the holders need each of `served`: a task, a project, an agent's hire while that is not approved, or all
-- that another holder needs. The caller holds the company's lock.
CREATE FUNCTION add_needs(company uuid, holders uuid[], served uuid[]) RETURNS void
LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    WITH approval AS (
        SELECT id FROM approvals WHERE id = ANY (served)
        UNION SELECT id FROM approvals WHERE hired_agent_id = ANY (served) AND status <> 'approved'
    ), other AS (
        SELECT * FROM needs WHERE holder_id = ANY (served || ARRAY(TABLE approval))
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
            ARRAY(TABLE approval UNION SELECT unnest(approvals) FROM other) AS approvals
        FROM task
    )
    INSERT INTO needs AS n
    SELECT holder, company, added.* FROM added, (SELECT DISTINCT unnest(holders)) given (holder)
    -- Most replies add nothing, and then nothing is written.
    WHERE holder IS NOT NULL AND NOT EXISTS (
        SELECT FROM needs WHERE holder_id = holder AND open_tasks @> added.open_tasks AND private_tasks @> added.private_tasks
            AND projects @> added.projects AND approvals @> added.approvals
    )
    -- In order, so that two writers cannot deadlock.
    ORDER BY holder
    ON CONFLICT (holder_id) DO UPDATE SET
        open_tasks = n.open_tasks + excluded.open_tasks,
        private_tasks = n.private_tasks + excluded.private_tasks,
        projects = joined(n.projects, excluded.projects),
        approvals = joined(n.approvals, excluded.approvals);
END
$$;

-- A run shares its folder's files with the other runs in it, so they all need what it does.
CREATE FUNCTION add_run_needs(run uuid, served uuid[]) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_needs(company_id, ARRAY[id, workspace_id] || ARRAY(
        SELECT id FROM runs WHERE status = 'running' AND workspace_id = r.workspace_id
    ), served) FROM runs r WHERE id = run;
END
$$;

INSERT INTO needs
SELECT holder_id, i.company_id, coalesce(range_agg(as_range(issue_number)) FILTER (WHERE visibility = 'open'), '{}'),
    coalesce(range_agg(as_range(issue_number)) FILTER (WHERE visibility = 'private'), '{}'), '{}', '{}'
FROM (SELECT holder_id, issue_id FROM run_tasks UNION ALL SELECT approval_id, issue_id FROM approval_tasks) link
JOIN issues i ON i.id = issue_id GROUP BY holder_id, i.company_id;

-- Tombstones stay, because nothing says any more whether their task was private.
DELETE FROM run_tasks t USING issues i WHERE i.id = issue_id AND NOT EXISTS (
    SELECT FROM runs r WHERE r.id = holder_id AND (i.visibility = 'open' OR i.id IN (r.issue_id, r.working_on_id) OR i.checkout_run_id = r.id)
);
CREATE TRIGGER run_tasks_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON run_tasks EXECUTE FUNCTION refuse_rewrite();

CREATE FUNCTION need_run_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_run_needs(NEW.holder_id, ARRAY[NEW.issue_id]);
    RETURN NULL;
END
$$;
CREATE TRIGGER run_tasks_are_needed AFTER INSERT ON run_tasks FOR EACH ROW EXECUTE FUNCTION need_run_task();

-- Whatever has quoted the approval comes to need the same. Unless the approval is new, this takes the exclusive lock.
CREATE FUNCTION add_approval_needs(company uuid, approval uuid, served uuid[]) RETURNS void LANGUAGE sql
RETURN add_needs(company, approval || ARRAY(
    SELECT holder_id FROM needs WHERE cardinality(approvals) > 0 AND approvals @> ARRAY[approval]
), served);

CREATE FUNCTION need_approval_task() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM add_approval_needs(NEW.company_id, NEW.approval_id, ARRAY[NEW.issue_id]);
    RETURN NULL;
END
$$;
CREATE TRIGGER approval_tasks_are_needed AFTER INSERT ON approval_tasks FOR EACH ROW EXECUTE FUNCTION need_approval_task();

-- An approval that was left to its requester needs a deleted scope that only they read.
WITH left_over AS (
    SELECT *, gen_random_uuid() AS scope FROM approvals WHERE requester_only
), scopes AS (
    INSERT INTO deleted_scopes SELECT scope, company_id FROM left_over
), reasons AS (
    INSERT INTO access_reasons (company_id, issue_id, source, user_id, agent_id, granted_by_user_id)
    SELECT company_id, scope, 'explicit', reader.*, responsible_user_id FROM left_over, LATERAL (
        VALUES (responsible_user_id, NULL), (NULL, CASE WHEN requested_by_user_id IS NULL THEN requested_by_agent_id END)
    ) reader (user_id, agent_id)
    WHERE num_nonnulls(user_id, agent_id) = 1 AND is_plugin(user_id) IS NOT TRUE
)
INSERT INTO needs SELECT id, company_id, '{}', '{}', ARRAY[scope], '{}' FROM left_over
ON CONFLICT (holder_id) DO UPDATE SET projects = excluded.projects;

DROP FUNCTION approval_visibility;
ALTER TABLE approvals DROP requester_only;

-- The work that a holder needs and that is private now, or was when it was deleted.
CREATE FUNCTION restrictions(holder uuid) RETURNS TABLE (id uuid, scopes uuid[]) LANGUAGE sql STABLE AS $$
    SELECT work.* FROM needs n, LATERAL (
        SELECT task.* FROM unnest(
            private_tasks + open_tasks * coalesce((SELECT numbers FROM tasks_turned_private WHERE company_id = n.company_id), '{}')
        ) span, LATERAL (
            SELECT id, scopes FROM issues
            WHERE company_id = n.company_id AND issue_number >= lower(span) AND issue_number < upper(span) AND cardinality(scopes) > 0
            UNION ALL
            SELECT id, ARRAY[id] FROM deleted_scopes
            WHERE company_id = n.company_id AND issue_number >= lower(span) AND issue_number < upper(span)
            OFFSET 0
        ) task
        UNION ALL SELECT id, ARRAY[id] FROM projects WHERE id = ANY (n.projects) AND visibility = 'private'
        UNION ALL SELECT id, ARRAY[id] FROM deleted_scopes WHERE id = ANY (n.projects)
    ) work WHERE holder_id = holder
$$;

-- These are not inlined, so that each keeps one plan and the queries that call them stay quick to plan.
CREATE FUNCTION needs_are_met(holder uuid, reader_user text, reader_agent uuid) RETURNS boolean
LANGUAGE plpgsql STABLE COST 1000 SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM run_tasks t WHERE holder_id = holder AND NOT EXISTS (SELECT FROM issues WHERE id = t.issue_id OFFSET 0))
        AND NOT EXISTS (SELECT FROM restrictions(holder) WHERE NOT EXISTS (SELECT FROM shows(scopes, reader_user, reader_agent) OFFSET 0));
END
$$;

-- Private if some member may be unable to read it.
CREATE FUNCTION visibility_of(holder uuid) RETURNS visibility
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN CASE WHEN EXISTS (SELECT FROM restrictions(holder)) THEN 'private' ELSE 'open' END;
END
$$;

-- Whether a suspension keeps the agent from something that the run needs.
CREATE FUNCTION awaits_trust(run uuid, agent uuid) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (SELECT FROM agent_trust WHERE agent_id = agent AND suspended_at IS NOT NULL) AND EXISTS (
        SELECT FROM restrictions(run) WHERE (SELECT bool_and(suspended) FROM live_reasons WHERE agent_id = agent AND scope_id = ANY (scopes))
    );
END
$$;

-- Whether a run's agent and person have lost a task that it works on, or a private one that it was served.
CREATE FUNCTION has_lost_access(run runs) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM restrictions(run.id) r, LATERAL (SELECT issue_number FROM issues WHERE id = r.id OFFSET 0) i
        WHERE (
            (SELECT private_tasks FROM needs WHERE holder_id = run.id) @> issue_number
            OR EXISTS (SELECT FROM run_tasks WHERE holder_id = run.id AND issue_id = r.id)
        ) AND NOT EXISTS (SELECT FROM shows(scopes, run.responsible_user_id, run.agent_id) OFFSET 0)
    );
END
$$;

DROP FUNCTION meets_needs;

CREATE OR REPLACE FUNCTION readable_runs(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF runs
LANGUAGE sql STABLE AS $$
    SELECT * FROM runs WHERE company_id = company AND needs_are_met(id, reader_user, reader_agent)
$$;

CREATE OR REPLACE FUNCTION readable_approvals(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF approvals
LANGUAGE sql STABLE AS $$
    SELECT * FROM approvals WHERE company_id = company AND needs_are_met(id, reader_user, reader_agent)
$$;

CREATE OR REPLACE FUNCTION queue_finished_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, issue_id, run_id)
    SELECT company_id, receiver_id, channel_id, kind, NEW.issue_id, NEW.id FROM subscriptions
    WHERE company_id = NEW.company_id AND kind = 'run_finished' AND needs_are_met(NEW.id, 'plugin:', NULL);
    RETURN NULL;
END
$$;

-- An agent that has never been approved is as private as its approval.
CREATE FUNCTION readable_agents(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF agents
LANGUAGE sql STABLE AS $$
    SELECT * FROM agents a WHERE company_id = company AND (status NOT IN ('pending_approval', 'terminated') OR NOT EXISTS (
        SELECT FROM approvals hire
        WHERE hired_agent_id = a.id AND hire.status <> 'approved' AND NOT needs_are_met(hire.id, reader_user, reader_agent)
        OFFSET 0
    ))
$$;

-- A clash with its name would give a hidden agent away, so the name is claimed when it is approved.
DROP INDEX agents_by_url_key;
CREATE UNIQUE INDEX agents_by_url_key ON agents (company_id, url_key) WHERE status NOT IN ('pending_approval', 'terminated');

-- Each limit that is set, and what has been spent against it. A company's has no agent.
CREATE OR REPLACE VIEW budgets AS
    SELECT company_id, agent_id, amount, (
        SELECT coalesce(sum(cost_cents), 0)::bigint FROM this_months_costs c
        WHERE c.company_id = limits.company_id AND c.agent_id = coalesce(limits.agent_id, c.agent_id)
    ) AS spent
    FROM (
        SELECT id, NULL::uuid, budget_monthly_cents FROM companies
        UNION ALL SELECT company_id, id, budget_monthly_cents FROM agents WHERE status NOT IN ('pending_approval', 'terminated')
    ) limits (company_id, agent_id, amount) WHERE amount > 0;

ALTER TABLE status_cards ADD shared boolean NOT NULL DEFAULT false, ADD created_by_agent_id uuid;
UPDATE status_cards c SET created_by_agent_id = actor_id::uuid FROM audit_events e
WHERE e.company_id = c.company_id AND entity_id = c.id::text AND action = 'status_card.created' AND actor_type = 'agent';

-- A card is its maker's until they share it.
CREATE FUNCTION readable_status_cards(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF status_cards
LANGUAGE sql STABLE AS $$
    SELECT * FROM status_cards WHERE company_id = company AND (
        (responsible_user_id = reader_user AND reader_agent IS NULL)
        OR (
            (shared OR (responsible_user_id = reader_user AND created_by_agent_id = reader_agent))
            AND needs_are_met(id, reader_user, reader_agent)
        )
    )
$$;

-- Whoever deleted its task, and so may still archive it.
ALTER TABLE execution_workspaces ADD keeper_user_id text;

-- The run that was in a queued run's folder when that one was last due.
ALTER TABLE runs ADD waits_for_run_id uuid;
