-- Imports from Paperclip, and the two ways in which its people get a credential.

CREATE TABLE imports (
    company_id  uuid PRIMARY KEY REFERENCES companies,
    -- Null until the last step, which is also the one that activates the company's members.
    finished_at timestamptz,
    report      jsonb
);

-- Paperclip gives an attachment two ids, and old text may link to either.
ALTER TABLE assets ADD other_id uuid;

CREATE TABLE password_links (
    user_id    text PRIMARY KEY REFERENCES users,
    token_hash bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

-- A command line that waits for its user's consent. The key that it holds works only once that is given.
CREATE TABLE cli_challenges (
    id          uuid PRIMARY KEY,
    token_hash  bytea NOT NULL,
    key_hash    bytea NOT NULL,
    command     text NOT NULL,
    client_name text NOT NULL,
    address     text NOT NULL,
    -- Null while it waits.
    approved    boolean,
    expires_at  timestamptz NOT NULL
);
CREATE INDEX cli_challenges_by_address ON cli_challenges (address);
CREATE INDEX cli_challenges_by_end ON cli_challenges (expires_at);
