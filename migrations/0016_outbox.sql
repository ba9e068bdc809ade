-- Messages to Slack and to webhooks. The outbox holds ids; a message's text is read when it is sent.

CREATE TYPE receiver_kind AS ENUM ('slack', 'webhook');
CREATE TYPE message_kind AS ENUM (
    'issue_created', 'issue_updated', 'comment_added', 'run_finished', 'issue_sent', 'digest', 'link_code'
);
CREATE TYPE digest_period AS ENUM ('daily', 'weekly');
CREATE TYPE delivery_status AS ENUM ('pending', 'sent', 'withheld', 'failed');

CREATE TABLE receivers (
    id            uuid PRIMARY KEY,
    company_id    uuid NOT NULL REFERENCES companies,
    kind          receiver_kind NOT NULL,
    name          text NOT NULL,
    -- Never changes, or whoever changed it would get the token and people's direct messages.
    url           text NOT NULL,
    -- Slack's bot token, or the key that webhooks are signed with.
    sealed_secret text NOT NULL,
    plugin_id     uuid,
    enabled       boolean NOT NULL DEFAULT true,
    -- Until then a message to it is under way, or it has asked for a pause.
    free_at       timestamptz NOT NULL DEFAULT now(),
    created_at    timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id),
    FOREIGN KEY (company_id, plugin_id) REFERENCES plugins (company_id, id)
);

CREATE VIEW live_receivers AS
    SELECT * FROM receivers
    WHERE enabled AND (plugin_id IS NULL OR EXISTS (SELECT FROM plugins WHERE id = plugin_id AND plugins.enabled AND can_read));

-- The next time after now that is `hour` o'clock in UTC, on a Monday if weekly.
CREATE FUNCTION next_digest(period digest_period, hour integer) RETURNS timestamptz LANGUAGE sql STABLE STRICT
RETURN date_trunc(CASE period WHEN 'daily' THEN 'day' ELSE 'week' END, now() - make_interval(hours => hour), 'UTC')
    + make_interval(hours => hour + CASE period WHEN 'daily' THEN 24 ELSE 168 END);

-- A place with an unknown audience, which therefore gets open work only.
CREATE TABLE channels (
    id             uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id     uuid NOT NULL,
    receiver_id    uuid NOT NULL,
    address        text NOT NULL,
    events         message_kind[] NOT NULL,
    digest         digest_period,
    digest_hour    integer NOT NULL,
    digested_at    timestamptz NOT NULL DEFAULT now(),
    next_digest_at timestamptz,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (receiver_id, address),
    FOREIGN KEY (company_id, receiver_id) REFERENCES receivers (company_id, id) ON DELETE CASCADE
);
CREATE INDEX channels_by_company ON channels (company_id);
CREATE INDEX channels_by_digest ON channels (next_digest_at);

-- Where a person gets direct messages, once they have shown the code that was sent there.
CREATE TABLE chat_identities (
    company_id  uuid NOT NULL,
    receiver_id uuid NOT NULL,
    user_id     text NOT NULL,
    address     text NOT NULL,
    code_hash   bytea,
    attempts    integer NOT NULL DEFAULT 0,
    asked_at    timestamptz NOT NULL DEFAULT now(),
    verified_at timestamptz,
    PRIMARY KEY (receiver_id, user_id),
    FOREIGN KEY (company_id, receiver_id) REFERENCES receivers (company_id, id) ON DELETE CASCADE,
    FOREIGN KEY (company_id, user_id) REFERENCES memberships
);
CREATE UNIQUE INDEX chat_identities_once ON chat_identities (receiver_id, address) WHERE verified_at IS NOT NULL;

CREATE VIEW known_recipients AS
    SELECT i.company_id, receiver_id, user_id, address FROM chat_identities i JOIN active_memberships USING (company_id, user_id)
    WHERE verified_at IS NOT NULL;

CREATE TABLE deliveries (
    id                uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    company_id        uuid NOT NULL,
    receiver_id       uuid NOT NULL,
    channel_id        uuid REFERENCES channels ON DELETE CASCADE,
    recipient_user_id text,
    kind              message_kind NOT NULL,
    -- No foreign keys: a message whose subject is gone is withheld, and the record of that stays.
    issue_id          uuid,
    comment_id        uuid,
    run_id            uuid,
    -- Where a digest begins.
    since             timestamptz,
    -- Shared by the messages of one request to send by hand.
    publication_id    uuid,
    status            delivery_status NOT NULL DEFAULT 'pending',
    attempts          integer NOT NULL DEFAULT 0,
    problem           text,
    -- The attempts that went wrong; being asked to wait is not one.
    failures          integer NOT NULL DEFAULT 0,
    due_at            timestamptz NOT NULL DEFAULT clock_timestamp(),
    created_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    CHECK (num_nonnulls(channel_id, recipient_user_id) = 1),
    FOREIGN KEY (company_id, receiver_id) REFERENCES receivers (company_id, id) ON DELETE CASCADE
);
CREATE INDEX deliveries_due ON deliveries (receiver_id, due_at) WHERE status = 'pending';
CREATE INDEX deliveries_by_receiver ON deliveries (receiver_id);
CREATE INDEX deliveries_by_channel ON deliveries (channel_id);
CREATE INDEX deliveries_by_age ON deliveries (company_id, created_at, id);
CREATE INDEX deliveries_by_hand ON deliveries (issue_id, created_at) WHERE publication_id IS NOT NULL;

CREATE VIEW subscriptions AS
    SELECT c.company_id, receiver_id, c.id AS channel_id, unnest(events) AS kind
    FROM channels c JOIN live_receivers r ON r.id = receiver_id;

-- Work that is private already is not even queued.
CREATE FUNCTION queue_changes() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, issue_id, comment_id)
    SELECT e.company_id, receiver_id, channel_id, kind, entity_id::uuid, (details ->> 'commentId')::uuid
    FROM added e JOIN subscriptions s ON s.company_id = e.company_id AND kind = CASE
        WHEN action = 'issue.created' THEN 'issue_created'
        WHEN action = 'issue.comment_added' THEN 'comment_added'
        WHEN action IN ('issue.updated', 'issue.cancelled', 'issue.restored', 'issue.checked_out', 'issue.released') THEN 'issue_updated'
    END::message_kind
    WHERE (SELECT visibility FROM issues WHERE id = CASE entity_type WHEN 'issue' THEN entity_id::uuid END) = 'open'
    ORDER BY seq;
    RETURN NULL;
END
$$;
CREATE TRIGGER audit_events_reach_channels AFTER INSERT ON audit_events REFERENCING NEW TABLE added EXECUTE FUNCTION queue_changes();

CREATE FUNCTION queue_finished_run() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO deliveries (company_id, receiver_id, channel_id, kind, issue_id, run_id)
    SELECT company_id, receiver_id, channel_id, kind, NEW.issue_id, NEW.id FROM subscriptions
    WHERE company_id = NEW.company_id AND kind = 'run_finished' AND EXISTS (SELECT FROM meets_needs(NEW.id, company_id, 'plugin:', NULL));
    RETURN NULL;
END
$$;
CREATE TRIGGER runs_reach_channels AFTER UPDATE OF status ON runs FOR EACH ROW
    WHEN (OLD.status = 'running' AND NEW.status <> 'running' AND NEW.issue_id IS NOT NULL) EXECUTE FUNCTION queue_finished_run();
