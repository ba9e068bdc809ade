-- Why someone reads private work, and the one predicate over it.

CREATE TYPE subject_type AS ENUM ('user', 'agent');
CREATE TYPE access_source AS ENUM ('owner', 'assignee', 'assignment', 'explicit', 'project');

-- One subject's reason on one scope. A share or a revocation is one row, however large the subtree.
-- Tasks and people have no foreign key here: checking each row doubled the cost of hiding a large tree.
CREATE TABLE access_reasons (
    id                 uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id         uuid NOT NULL,
    issue_id           uuid,
    project_id         uuid,
    scope_id           uuid NOT NULL GENERATED ALWAYS AS (coalesce(issue_id, project_id)) STORED,
    user_id            text,
    agent_id           uuid,
    source             access_source NOT NULL,
    granted_by_user_id text,
    created_at         timestamptz NOT NULL DEFAULT now(),
    expires_at         timestamptz,
    revoked_at         timestamptz,
    CHECK (num_nonnulls(issue_id, project_id) = 1),
    CHECK (num_nonnulls(user_id, agent_id) = 1),
    CHECK ((source = 'project') = (project_id IS NOT NULL)),
    FOREIGN KEY (company_id, project_id) REFERENCES projects (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, agent_id) REFERENCES agents (company_id, id)
);
CREATE UNIQUE INDEX access_reasons_once ON access_reasons (scope_id, source, user_id, agent_id) NULLS NOT DISTINCT
    WHERE revoked_at IS NULL;
CREATE INDEX access_reasons_by_user ON access_reasons (user_id, scope_id) INCLUDE (expires_at)
    WHERE revoked_at IS NULL AND user_id IS NOT NULL;
CREATE INDEX access_reasons_by_agent ON access_reasons (agent_id, scope_id) INCLUDE (expires_at)
    WHERE revoked_at IS NULL AND agent_id IS NOT NULL;
CREATE INDEX access_reasons_ended ON access_reasons (scope_id) WHERE revoked_at IS NOT NULL;
CREATE INDEX access_reasons_by_project ON access_reasons (project_id) WHERE project_id IS NOT NULL;

CREATE VIEW live_reasons AS
    SELECT * FROM access_reasons
    WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > statement_timestamp());

-- The live reasons of those who can still sign in, with their names.
CREATE VIEW named_reasons AS
    SELECT r.*, CASE WHEN r.user_id IS NULL THEN 'agent' ELSE 'user' END::subject_type AS subject_type,
        coalesce(r.user_id, r.agent_id::text) AS subject_id, coalesce(u.name, a.name) AS subject_name
    FROM live_reasons r
    LEFT JOIN active_memberships m ON m.company_id = r.company_id AND m.user_id = r.user_id
    LEFT JOIN users u ON u.id = m.user_id
    LEFT JOIN working_agents a ON a.id = r.agent_id
    WHERE u.id IS NOT NULL OR a.id IS NOT NULL;

-- The predicate. It yields a row when the scopes are open (empty), or when the user, and the agent if
-- there is one, each hold a live reason on one of them. It returns a table because PostgreSQL inlines
-- table functions that hold subqueries, and scalar ones not.
CREATE FUNCTION admits(scopes uuid[], reader_user text, reader_agent uuid) RETURNS SETOF boolean
LANGUAGE sql STABLE AS $$
    SELECT true WHERE cardinality(scopes) = 0 OR (
        EXISTS (SELECT FROM live_reasons r WHERE r.user_id = reader_user AND r.scope_id = ANY (scopes))
        AND (reader_agent IS NULL
            OR EXISTS (SELECT FROM live_reasons r WHERE r.agent_id = reader_agent AND r.scope_id = ANY (scopes)))
    )
$$;

CREATE FUNCTION readable_issues(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF issues
LANGUAGE sql STABLE AS $$
    SELECT i.* FROM issues i, admits(i.scopes, reader_user, reader_agent) WHERE i.company_id = company
$$;

CREATE FUNCTION readable_projects(company uuid, reader_user text, reader_agent uuid) RETURNS SETOF projects
LANGUAGE sql STABLE AS $$
    SELECT p.* FROM projects p,
        admits(CASE p.visibility WHEN 'open' THEN '{}' ELSE ARRAY[p.id] END, reader_user, reader_agent)
    WHERE p.company_id = company
$$;

-- These tasks, these projects', and all under them by parent or handoff edges, hidden or not.
CREATE FUNCTION descendants(tasks uuid[], projects uuid[]) RETURNS uuid[] LANGUAGE sql STABLE AS $$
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
