-- How each task came to its place, which decides who manages it, who may take it out, and who may hide it.

ALTER TABLE issues
    -- The private work that it was created in, directly or not, and is still in.
    ADD born_in uuid[] NOT NULL DEFAULT '{}',
    -- Its project or parent, if that was private when the task moved there.
    ADD moved_into uuid[] NOT NULL DEFAULT '{}',
    -- Its project or parent, if someone who does not manage the task moved it there.
    ADD misplaced_in uuid[] NOT NULL DEFAULT '{}',
    -- The task or project whose hiding last turned it private, and how far the audit log had come then.
    ADD hidden_with_id uuid,
    ADD hidden_after_seq bigint,
    -- Its creator was removed from it, and owns it no longer.
    ADD creator_removed boolean NOT NULL DEFAULT false;

-- A scope that the task had from the start, unless it came through a task that was moved in or hidden later.
WITH birth AS (
    SELECT id, scopes, coalesce((SELECT before FROM scope_changes WHERE issue_id = id ORDER BY seq LIMIT 1), scopes) AS first_scopes
    FROM issues WHERE visibility = 'private' AND cardinality(scopes) > 1
), joined AS (
    SELECT id, scope FROM birth, unnest(scopes) scope WHERE scope <> ALL (first_scopes) AND scope <> id
), born AS (
    SELECT id, scope FROM birth, unnest(scopes) scope WHERE scope <> id
    EXCEPT SELECT birth.id, joined.scope FROM birth, unnest(scopes) above JOIN joined ON joined.id = above
)
UPDATE issues SET born_in = born.scopes FROM (SELECT id, array_agg(scope ORDER BY scope) AS scopes FROM born GROUP BY id) born
WHERE issues.id = born.id;

WITH last_move AS (
    SELECT DISTINCT ON (entity_id, field) entity_id, field, responsible_user_id AS mover, created_at AS moved_at
    FROM audit_events, unnest('{parentId,projectId}'::text[]) field
    WHERE action = 'issue.updated' AND details -> 'fields' ? field ORDER BY entity_id, field, seq DESC
), misplaced AS (
    SELECT i.id, array_remove(array_agg(CASE field WHEN 'parentId' THEN parent_id ELSE project_id END), NULL) AS places
    FROM last_move JOIN issues i ON i.id::text = entity_id
    WHERE visibility = 'open' AND (mover IN (responsible_user_id, created_by_user_id)) IS NOT TRUE
        AND NOT EXISTS (SELECT FROM memberships m WHERE m.company_id = i.company_id AND user_id = mover AND role >= 'admin')
    GROUP BY i.id
), entered AS (
    -- The place was private then if it was among the task's scopes straight after the move.
    SELECT i.id, array_agg(place) AS places
    FROM last_move JOIN issues i ON i.id::text = entity_id, LATERAL (SELECT CASE field WHEN 'parentId' THEN parent_id ELSE project_id END) edge (place)
    WHERE place = ANY (scopes) AND place = ANY (coalesce(
        (SELECT before FROM scope_changes WHERE issue_id = i.id AND created_at > moved_at ORDER BY seq LIMIT 1), scopes
    ))
    GROUP BY i.id
), marked AS (
    UPDATE issues SET moved_into = places FROM entered WHERE issues.id = entered.id
)
UPDATE issues SET misplaced_in = places FROM misplaced WHERE issues.id = misplaced.id;

-- Those of `ids` that are also in `others`.
CREATE FUNCTION among(ids uuid[], others uuid[]) RETURNS uuid[] LANGUAGE sql IMMUTABLE
RETURN ARRAY(SELECT id FROM unnest(ids) id WHERE id = ANY (others));

CREATE FUNCTION creator_of(task issues) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN NOT task.creator_removed THEN task.created_by_user_id END;

-- Every task and project, with the one or two people who own it.
CREATE VIEW owners AS
    SELECT company_id, id, ARRAY[responsible_user_id, creator_of(issues)] AS user_ids FROM issues
    UNION ALL SELECT company_id, id, ARRAY[privacy_owner_user_id, personal_owner_user_id] FROM projects;

CREATE FUNCTION has_active_owner(scope uuid) RETURNS boolean LANGUAGE sql STABLE RETURN EXISTS (
    SELECT FROM owners o JOIN active_memberships m ON m.company_id = o.company_id AND m.user_id = ANY (user_ids) WHERE o.id = scope
);

-- Whether the person owns private work above the task from which managing reaches it: work that a task was created
-- in or moved into, or that it hangs from with no owner of its own left. It stops at a seal.
CREATE FUNCTION manages_from_above(task uuid, task_scopes uuid[], person text) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    -- Most readers own nothing above, which is far quicker to find out.
    IF NOT EXISTS (
        SELECT FROM unnest(task_scopes) scope, LATERAL (
            SELECT FROM live_reasons WHERE user_id = person AND scope_id = scope AND source IN ('owner', 'project') OFFSET 0
        ) reason
    ) THEN
        RETURN false;
    END IF;
    RETURN EXISTS (
        WITH RECURSIVE above (id) AS (
            SELECT task
            UNION
            SELECT source FROM above, LATERAL (SELECT * FROM issues WHERE id = above.id OFFSET 0) i, LATERAL (
                SELECT unnest(born_in)
                UNION ALL
                SELECT source FROM (
                    VALUES (project_id, project_sealed), (parent_id, parent_sealed), (handoff_from_id, handoff_sealed)
                ) edge (source, sealed)
                WHERE NOT sealed AND source = ANY (scopes) AND (source = ANY (moved_into) OR NOT has_active_owner(i.id))
            ) next (source)
        )
        SELECT FROM above, LATERAL (SELECT FROM owners WHERE id = above.id AND person = ANY (user_ids) OFFSET 0) owned
    );
END
$$;

-- Whether a board member who reads the task manages it, even if they are no admin.
CREATE FUNCTION owns_or_oversees(task issues, person text) RETURNS boolean LANGUAGE sql STABLE RETURN CASE
    WHEN task.responsible_user_id = person OR creator_of(task) = person THEN true
    WHEN cardinality(task.scopes) > 1 THEN manages_from_above(task.id, task.scopes, person)
    ELSE false
END;

-- Those of these tasks and projects that the person manages. The subqueries hide the array's length from the planner.
CREATE FUNCTION managed_scopes(ids uuid[], person text) RETURNS TABLE (id uuid) LANGUAGE sql STABLE AS $$
    SELECT i.id FROM issues i JOIN active_memberships m ON m.company_id = i.company_id AND m.user_id = person,
        admits(i.scopes, person, NULL)
    WHERE i.id = ANY ((SELECT ids)::uuid[]) AND role >= 'member' AND (role >= 'admin' OR owns_or_oversees(i, person))
    UNION ALL
    SELECT p.id FROM projects p JOIN active_memberships m ON m.company_id = p.company_id AND m.user_id = person,
        admits(CASE visibility WHEN 'open' THEN '{}' ELSE ARRAY[p.id] END, person, NULL)
    WHERE p.id = ANY ((SELECT ids)::uuid[]) AND role >= 'member'
        AND (role >= 'admin' OR person IN (privacy_owner_user_id, personal_owner_user_id))
$$;

-- A project has the number 0 and no identifier. A personal one cannot pass to anyone else.
CREATE OR REPLACE VIEW orphaned_work AS
    SELECT company_id, id, issue_number, identifier FROM issues i
    -- The first test is quick, and settles nearly every task.
    WHERE visibility = 'private' AND CASE
        WHEN (company_id, responsible_user_id) IN (SELECT company_id, user_id FROM active_memberships) THEN false
        ELSE NOT EXISTS (SELECT FROM unnest(scopes) scope WHERE has_active_owner(scope))
    END
    UNION ALL
    SELECT company_id, id, 0, NULL FROM projects
    WHERE visibility = 'private' AND personal_owner_user_id IS NULL AND NOT has_active_owner(id);
