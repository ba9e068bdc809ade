-- People, companies, and the credentials that they hold. Tokens are stored as SHA-256 digests.

CREATE TYPE member_role AS ENUM ('viewer', 'member', 'admin', 'owner');
CREATE TYPE actor_type AS ENUM ('user', 'agent', 'system', 'plugin');

CREATE TABLE users (
    id            text PRIMARY KEY,
    email         text NOT NULL UNIQUE,
    name          text NOT NULL,
    password_hash text,
    -- Made through an invitation, so nobody has checked that the email is theirs.
    signed_up     boolean NOT NULL DEFAULT false,
    created_at    timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE companies (
    id                                    uuid PRIMARY KEY,
    name                                  text NOT NULL,
    description                           text,
    issue_prefix                          text NOT NULL UNIQUE,
    budget_monthly_cents                  integer NOT NULL DEFAULT 0,
    require_board_approval_for_new_agents boolean NOT NULL DEFAULT true,
    created_at                            timestamptz NOT NULL DEFAULT now(),
    updated_at                            timestamptz NOT NULL DEFAULT now()
);

-- A removed member keeps the row, because their work still names them.
CREATE TABLE memberships (
    company_id uuid NOT NULL REFERENCES companies,
    user_id    text NOT NULL REFERENCES users,
    role       member_role NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    removed_at timestamptz,
    PRIMARY KEY (company_id, user_id)
);
CREATE INDEX memberships_by_user ON memberships (user_id);

CREATE VIEW active_memberships AS
    SELECT company_id, user_id, role, created_at FROM memberships WHERE removed_at IS NULL;

-- A user's companies and their role in each, in the order joined.
CREATE FUNCTION roles_of(member text) RETURNS TABLE (companies uuid[], roles member_role[])
LANGUAGE sql STABLE AS $$
    SELECT coalesce(array_agg(company_id ORDER BY created_at, company_id), '{}'),
        coalesce(array_agg(role ORDER BY created_at, company_id), '{}')
    FROM active_memberships WHERE user_id = member
$$;

-- A key's last use is kept to the minute, so that reading does not write.
CREATE FUNCTION use_is_unrecorded(last_used_at timestamptz) RETURNS boolean
LANGUAGE sql STABLE RETURN last_used_at IS NULL OR last_used_at < now() - interval '1 minute';

CREATE TABLE sessions (
    id         uuid PRIMARY KEY,
    token_hash bytea NOT NULL UNIQUE,
    user_id    text NOT NULL REFERENCES users,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE board_keys (
    id           uuid PRIMARY KEY,
    token_hash   bytea NOT NULL UNIQUE,
    user_id      text NOT NULL REFERENCES users,
    name         text NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    expires_at   timestamptz,
    last_used_at timestamptz,
    revoked_at   timestamptz
);
CREATE INDEX board_keys_by_user ON board_keys (user_id, created_at);

CREATE TABLE invitations (
    id                 uuid PRIMARY KEY,
    company_id         uuid NOT NULL,
    token_hash         bytea NOT NULL UNIQUE,
    role               member_role NOT NULL,
    email              text,
    invited_by_user_id text NOT NULL,
    created_at         timestamptz NOT NULL DEFAULT now(),
    expires_at         timestamptz NOT NULL,
    closed_at          timestamptz,
    FOREIGN KEY (company_id, invited_by_user_id) REFERENCES memberships
);
CREATE INDEX invitations_by_company ON invitations (company_id, created_at);

-- An invitation lapses when its author could no longer make it.
CREATE VIEW open_invitations AS
    SELECT i.* FROM invitations i
    JOIN active_memberships m ON m.company_id = i.company_id AND m.user_id = i.invited_by_user_id
    WHERE i.closed_at IS NULL AND i.expires_at > now() AND m.role >= 'admin' AND m.role >= i.role;

CREATE TABLE setup_tokens (
    token_hash bytea PRIMARY KEY
);

CREATE TABLE password_attempts (
    bucket   text PRIMARY KEY,
    attempts integer NOT NULL,
    ends_at  timestamptz NOT NULL
);
CREATE INDEX password_attempts_by_end ON password_attempts (ends_at);

CREATE TABLE idempotency_keys (
    -- A digest of the caller, what they were creating, and their key.
    digest     bytea PRIMARY KEY,
    entity_id  uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

-- Ids, action names and field names only: a task that is open today may be private tomorrow.
CREATE TABLE audit_events (
    company_id          uuid NOT NULL REFERENCES companies,
    seq                 bigint GENERATED ALWAYS AS IDENTITY,
    id                  uuid NOT NULL DEFAULT gen_random_uuid(),
    action              text NOT NULL,
    actor_type          actor_type NOT NULL,
    actor_id            text NOT NULL,
    responsible_user_id text,
    entity_type         text NOT NULL,
    entity_id           text NOT NULL,
    details             jsonb NOT NULL,
    created_at          timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (company_id, seq)
);
CREATE INDEX audit_events_by_entity ON audit_events (company_id, entity_id, seq);
