-- A workspace that is a checkout of a repository, and what its runs have committed.

CREATE TABLE branches (
    workspace_id       uuid PRIMARY KEY,
    company_id         uuid NOT NULL,
    -- Null once the project has lost this repository. The branch can then be read, and no more.
    repository_id      uuid REFERENCES repositories ON DELETE SET NULL,
    name               text NOT NULL,
    base_branch        text NOT NULL,
    -- Null while the branch has no commit of its own.
    head               text,
    -- Where it left the base branch. Null if the two have no commit in common.
    merge_base         text,
    -- The head before this one, if this one does not descend from it.
    rewritten_from     text,
    -- The task whose run last changed it. That may since have been deleted.
    issue_id           uuid,
    -- The newest ones, masked.
    commits            jsonb NOT NULL DEFAULT '[]',
    commit_count       integer NOT NULL DEFAULT 0,
    file_count         integer NOT NULL DEFAULT 0,
    added              bigint NOT NULL DEFAULT 0,
    removed            bigint NOT NULL DEFAULT 0,
    holds_secret       boolean NOT NULL DEFAULT false,
    -- Sentences on the work that is in the checkout and not on the branch.
    notes              text[] NOT NULL DEFAULT '{}',
    pushed_commit      text,
    pushed_at          timestamptz,
    -- The push that is asked for, and who asked if a person did.
    push_commit        text,
    push_user_id       text,
    push_due_at        timestamptz,
    push_lease         uuid,
    push_lease_ends_at timestamptz,
    push_attempts      integer NOT NULL DEFAULT 0,
    push_error         text,
    push_failed_at     timestamptz,
    created_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at         timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, workspace_id) REFERENCES execution_workspaces (company_id, id)
);
CREATE INDEX branches_by_company ON branches (company_id);
CREATE INDEX branches_by_repository ON branches (repository_id);
CREATE INDEX branches_by_task ON branches (issue_id);
CREATE INDEX branches_to_push ON branches (push_due_at) WHERE push_due_at IS NOT NULL;
CREATE INDEX branches_push_failed ON branches (company_id) WHERE push_failed_at IS NOT NULL;

-- The diff of a branch's head, masked and cut.
CREATE TABLE branch_diffs (
    workspace_id uuid PRIMARY KEY REFERENCES branches ON DELETE CASCADE,
    company_id   uuid NOT NULL REFERENCES companies,
    files        jsonb NOT NULL,
    -- A sentence on what was left out.
    cut          text
);
