-- Projects, tasks ("issues") and comments.

CREATE TYPE visibility AS ENUM ('open', 'private');
CREATE TYPE project_status AS ENUM ('backlog', 'planned', 'in_progress', 'completed', 'cancelled');
CREATE TYPE issue_status AS ENUM ('backlog', 'todo', 'in_progress', 'in_review', 'blocked', 'done', 'cancelled');
-- Ascending, so that "most urgent, then newest" is one backward index scan.
CREATE TYPE issue_priority AS ENUM ('low', 'medium', 'high', 'critical');

CREATE TABLE projects (
    id                     uuid PRIMARY KEY,
    company_id             uuid NOT NULL REFERENCES companies,
    name                   text NOT NULL,
    -- Not unique: a clash would reveal the name of a hidden project.
    url_key                text NOT NULL,
    description            text,
    status                 project_status NOT NULL DEFAULT 'backlog',
    lead_agent_id          uuid,
    target_date            date,
    color                  text,
    visibility             visibility NOT NULL,
    privacy_owner_user_id  text,
    personal_owner_user_id text,
    archived_at            timestamptz,
    created_at             timestamptz NOT NULL DEFAULT now(),
    updated_at             timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    UNIQUE (company_id, personal_owner_user_id),
    CHECK (personal_owner_user_id IS NULL OR visibility = 'private'),
    FOREIGN KEY (company_id, lead_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, privacy_owner_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, personal_owner_user_id) REFERENCES memberships
);

CREATE TABLE issue_counters (
    company_id  uuid PRIMARY KEY REFERENCES companies,
    last_number integer NOT NULL
);

CREATE TABLE issues (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    issue_number        integer NOT NULL,
    identifier          text NOT NULL UNIQUE,
    title               text NOT NULL,
    description         text,
    status              issue_status NOT NULL,
    priority            issue_priority NOT NULL,
    project_id          uuid,
    parent_id           uuid,
    handoff_from_id     uuid,
    -- The task, its private project, and the scopes of its private sources. Empty while it is open.
    scopes              uuid[] NOT NULL,
    visibility          visibility NOT NULL GENERATED ALWAYS AS (
        CASE WHEN cardinality(scopes) = 0 THEN 'open'::visibility ELSE 'private'::visibility END
    ) STORED,
    -- A sealed edge passes the restriction down, but no scopes.
    project_sealed      boolean NOT NULL DEFAULT false,
    parent_sealed       boolean NOT NULL DEFAULT false,
    handoff_sealed      boolean NOT NULL DEFAULT false,
    assignee_user_id    text,
    assignee_agent_id   uuid,
    responsible_user_id text,
    created_by_user_id  text,
    created_by_agent_id uuid,
    started_at          timestamptz,
    completed_at        timestamptz,
    cancelled_at        timestamptz,
    created_at          timestamptz NOT NULL DEFAULT now(),
    updated_at          timestamptz NOT NULL DEFAULT now(),
    UNIQUE (company_id, id),
    CHECK (assignee_user_id IS NULL OR assignee_agent_id IS NULL),
    FOREIGN KEY (company_id, project_id) REFERENCES projects (company_id, id),
    FOREIGN KEY (company_id, parent_id) REFERENCES issues (company_id, id),
    FOREIGN KEY (company_id, handoff_from_id) REFERENCES issues (company_id, id),
    FOREIGN KEY (company_id, assignee_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, assignee_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, responsible_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX issues_by_priority ON issues (company_id, priority, issue_number);
CREATE INDEX open_issues_by_priority ON issues (company_id, priority, issue_number) WHERE visibility = 'open';
CREATE UNIQUE INDEX issues_by_number ON issues (company_id, issue_number);
CREATE INDEX issues_by_update ON issues (company_id, updated_at, issue_number);
CREATE INDEX issues_by_status ON issues (company_id, visibility, status);
-- With no pending list, which each of a reader's scopes would have to scan.
CREATE INDEX issues_by_scope ON issues USING gin (scopes) WITH (fastupdate = off) WHERE visibility = 'private';
CREATE INDEX issues_by_parent ON issues (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX issues_by_handoff ON issues (handoff_from_id) WHERE handoff_from_id IS NOT NULL;
CREATE INDEX issues_by_project ON issues (project_id, priority, issue_number) WHERE project_id IS NOT NULL;
CREATE INDEX issues_by_assignee_user ON issues (assignee_user_id, priority, issue_number)
    WHERE assignee_user_id IS NOT NULL;
CREATE INDEX issues_by_assignee_agent ON issues (assignee_agent_id, priority, issue_number)
    WHERE assignee_agent_id IS NOT NULL;

CREATE TABLE issue_comments (
    id                   uuid PRIMARY KEY,
    company_id           uuid NOT NULL,
    issue_id             uuid NOT NULL,
    body                 text NOT NULL,
    author_type          actor_type NOT NULL,
    author_user_id       text,
    author_agent_id      uuid,
    on_behalf_of_user_id text,
    -- Writers hold the task's row lock, so the clock orders a thread as it was committed.
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    deleted_at           timestamptz,
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, author_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, author_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, on_behalf_of_user_id) REFERENCES memberships
);
CREATE INDEX issue_comments_by_issue ON issue_comments (issue_id, created_at, id);

-- The words of one task's own text, or of one comment. Kept apart from issues, so that a change of
-- scopes does not index them again.
CREATE TABLE search_entries (
    source_id  uuid PRIMARY KEY,
    company_id uuid NOT NULL,
    issue_id   uuid NOT NULL,
    words      tsvector NOT NULL,
    -- Deferred, because a new task's words are written before its row.
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE INITIALLY DEFERRED
);
CREATE INDEX search_entries_by_issue ON search_entries (issue_id);
CREATE INDEX search_entries_by_word ON search_entries USING gin (words) WITH (gin_pending_list_limit = 256);
