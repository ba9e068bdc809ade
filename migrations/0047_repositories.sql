-- A project's Git repository.

CREATE TABLE repositories (
    -- The address never changes. A new address is a new row, so a branch of the old one cannot be pushed to it.
    id           uuid PRIMARY KEY,
    company_id   uuid NOT NULL,
    project_id   uuid NOT NULL UNIQUE,
    url          text NOT NULL,
    base_branch  text NOT NULL,
    username     text,
    -- Encrypted.
    sealed_token text,
    -- Null stands for the agent's name, and for an address that takes no mail.
    commit_name  text,
    commit_email text,
    auto_push    boolean NOT NULL,
    -- Why the last fetch failed, until one succeeds.
    fetch_error  text,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, project_id) REFERENCES projects (company_id, id) ON DELETE CASCADE
);
