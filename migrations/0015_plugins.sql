-- Programs outside the server. Each has a row in users and in memberships, so that work can name it as its author,
-- but that membership is never active and it can hold no reason. The predicate thus gives it open work only.

CREATE TABLE plugins (
    id           uuid PRIMARY KEY,
    company_id   uuid NOT NULL,
    principal_id text NOT NULL UNIQUE CHECK (is_plugin(principal_id)),
    token_hash   bytea NOT NULL UNIQUE,
    can_read     boolean NOT NULL,
    can_write    boolean NOT NULL,
    enabled      boolean NOT NULL DEFAULT true,
    last_used_at timestamptz,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, principal_id) REFERENCES memberships
);

ALTER TABLE access_reasons ADD CHECK (NOT is_plugin(user_id));

-- Whoever may write, or be acted for by a run.
CREATE VIEW acting_members AS
    SELECT company_id, user_id, role FROM active_memberships
    UNION ALL SELECT company_id, principal_id, CASE WHEN can_write THEN 'member' ELSE 'viewer' END::member_role FROM plugins WHERE enabled;
