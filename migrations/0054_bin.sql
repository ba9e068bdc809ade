-- The bin. A delete copies its rows here as JSON and then really deletes them, so no other query can meet them.

CREATE TYPE bin_kind AS ENUM ('task', 'document', 'file');

-- A deleted task, document or file, under its own id. Each task of a deleted subtree has an entry.
CREATE TABLE bin_entries (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    kind                bin_kind NOT NULL,
    -- The task itself, or the one that the document or file was on.
    issue_id            uuid NOT NULL,
    identifier          text NOT NULL,
    visibility          visibility NOT NULL,
    title               text NOT NULL,
    -- The task's parent, if the same request deleted both.
    deleted_with_id     uuid,
    -- Who managed the task then: by owning it or work above it, and by being an admin who could read it.
    owner_ids           text[] NOT NULL,
    admin_ids           text[] NOT NULL,
    -- The task, and the work above it whose owners managed it.
    managed_from        uuid[] NOT NULL,
    -- Whoever added the file, or wrote every revision of the document.
    author_user_id      text,
    deleted_by_user_id  text NOT NULL,
    deleted_by_agent_id uuid,
    deleted_at          timestamptz NOT NULL,
    expires_at          timestamptz NOT NULL
);
CREATE INDEX bin_entries_by_age ON bin_entries (company_id, deleted_at, id);
CREATE INDEX bin_entries_by_expiry ON bin_entries (expires_at);
CREATE INDEX bin_entries_by_issue ON bin_entries (issue_id);
CREATE INDEX bin_entries_by_identifier ON bin_entries (identifier);
CREATE INDEX bin_entries_by_parent ON bin_entries (deleted_with_id) WHERE deleted_with_id IS NOT NULL;

-- The deleted rows. Most belong to one entry, which `owner_id` names. A *tie*, such as a blocker, joins the tasks
-- `owner_id` and `tied_to_id`, and waits here until neither is in the bin.
CREATE TABLE bin_rows (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    owner_id       uuid NOT NULL,
    tied_to_id     uuid,
    table_name     text NOT NULL,
    data           jsonb NOT NULL,
    -- The id under which the file store has the bytes.
    stored_file_id uuid GENERATED ALWAYS AS (
        CASE WHEN table_name = 'assets' THEN coalesce(data ->> 'copy_of', data ->> 'id')::uuid END
    ) STORED
);
CREATE INDEX bin_rows_by_owner ON bin_rows (owner_id, table_name);
CREATE INDEX bin_rows_by_tie ON bin_rows (tied_to_id) WHERE tied_to_id IS NOT NULL;
CREATE INDEX bin_rows_by_file ON bin_rows (stored_file_id) WHERE stored_file_id IS NOT NULL;

-- The edges from a task to its project, parent or handoff source that a delete has cut, at either end.
CREATE TABLE cut_edges (
    issue_id   uuid NOT NULL,
    kind       text NOT NULL CHECK (kind IN ('project', 'parent', 'handoff')),
    source_id  uuid NOT NULL,
    -- Whether the edge passed scopes down, and its source has been private ever since.
    inherits   boolean NOT NULL,
    -- The task's columns of these names, from which it drops the work that it leaves.
    born_in    uuid[] NOT NULL,
    moved_into uuid[] NOT NULL,
    -- The source's own `born_in`.
    source_born_in uuid[] NOT NULL,
    cut_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (issue_id, kind)
);
CREATE INDEX cut_edges_by_source ON cut_edges (source_id);

-- The runs of purged tasks that could still write. The sweep erases them again once they have ended.
CREATE TABLE runs_to_erase (
    run_id uuid PRIMARY KEY REFERENCES runs
);

-- A purge finds what was kept about a task by these.
CREATE INDEX run_tasks_by_issue ON run_tasks (issue_id);
