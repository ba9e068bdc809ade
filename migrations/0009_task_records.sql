-- Work products, interactions and tree holds. Each follows its task.

CREATE TYPE work_product_type AS ENUM (
    'preview_url', 'runtime_service', 'pull_request', 'branch', 'commit', 'artifact', 'document'
);

CREATE TABLE work_products (
    id           uuid PRIMARY KEY,
    company_id   uuid NOT NULL,
    issue_id     uuid NOT NULL,
    type         work_product_type NOT NULL,
    provider     text NOT NULL,
    title        text NOT NULL,
    url          text,
    external_id  text,
    status       text NOT NULL,
    review_state text NOT NULL,
    is_primary   boolean NOT NULL,
    summary      text,
    metadata     jsonb,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE INDEX work_products_by_issue ON work_products (issue_id);

CREATE TYPE interaction_kind AS ENUM ('request_confirmation', 'ask_user_questions');
CREATE TYPE interaction_status AS ENUM ('pending', 'accepted', 'rejected', 'answered', 'cancelled');
CREATE TYPE continuation_policy AS ENUM ('none', 'wake_assignee', 'wake_assignee_on_accept');
CREATE TYPE resolver_policy AS ENUM ('human_only', 'not_creator', 'anyone');

CREATE TABLE interactions (
    id                   uuid PRIMARY KEY,
    company_id           uuid NOT NULL,
    issue_id             uuid NOT NULL,
    kind                 interaction_kind NOT NULL,
    status               interaction_status NOT NULL DEFAULT 'pending',
    title                text,
    summary              text,
    payload              jsonb NOT NULL,
    result               jsonb,
    continuation_policy  continuation_policy NOT NULL,
    resolver_policy      resolver_policy NOT NULL,
    created_by_user_id   text,
    created_by_agent_id  uuid,
    resolved_by_user_id  text,
    resolved_by_agent_id uuid,
    resolved_at          timestamptz,
    created_at           timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, created_by_agent_id) REFERENCES agents (company_id, id),
    FOREIGN KEY (company_id, resolved_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, resolved_by_agent_id) REFERENCES agents (company_id, id)
);
CREATE INDEX interactions_by_issue ON interactions (issue_id, created_at, id);
CREATE INDEX interactions_pending ON interactions (company_id) WHERE status = 'pending';

CREATE TYPE hold_mode AS ENUM ('pause', 'resume', 'cancel', 'restore');

CREATE TABLE tree_holds (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    root_issue_id       uuid NOT NULL,
    mode                hold_mode NOT NULL,
    reason              text,
    created_by_user_id  text NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),
    release_reason      text,
    released_by_user_id text,
    released_at         timestamptz,
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, root_issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, created_by_user_id) REFERENCES memberships,
    FOREIGN KEY (company_id, released_by_user_id) REFERENCES memberships
);
CREATE INDEX tree_holds_by_root ON tree_holds (root_issue_id, created_at, id);

CREATE TABLE tree_hold_members (
    company_id    uuid NOT NULL,
    hold_id       uuid NOT NULL,
    issue_id      uuid NOT NULL,
    depth         integer NOT NULL,
    status_before issue_status NOT NULL,
    skipped       boolean NOT NULL,
    -- Whether the hold still pauses the task, or can still restore it. Kept per task, because whoever
    -- releases a hold touches only the tasks that they read.
    held          boolean NOT NULL,
    PRIMARY KEY (hold_id, issue_id),
    FOREIGN KEY (company_id, hold_id) REFERENCES tree_holds (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, issue_id) REFERENCES issues (company_id, id) ON DELETE CASCADE
);
CREATE INDEX tree_hold_members_by_issue ON tree_hold_members (issue_id);

CREATE VIEW held_issues AS
    SELECT m.issue_id, m.hold_id, m.depth, m.status_before, h.mode, h.root_issue_id, h.reason, h.created_at
    FROM tree_hold_members m JOIN tree_holds h ON h.id = m.hold_id WHERE m.held;
