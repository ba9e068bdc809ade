-- Task templates, what fires them, and each firing.

CREATE TYPE routine_status AS ENUM ('active', 'paused', 'archived');
CREATE TYPE concurrency_policy AS ENUM ('coalesce_if_active', 'always_enqueue', 'skip_if_active');
CREATE TYPE catch_up_policy AS ENUM ('skip_missed', 'enqueue_missed_with_cap');
CREATE TYPE trigger_kind AS ENUM ('schedule', 'webhook', 'api');
CREATE TYPE signing_mode AS ENUM ('bearer', 'hmac_sha256', 'github_hmac');
CREATE TYPE firing_source AS ENUM ('schedule', 'manual', 'api', 'webhook');
CREATE TYPE firing_status AS ENUM ('issue_created', 'completed', 'coalesced', 'skipped', 'failed');

CREATE TABLE routines (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL REFERENCES companies,
    title               text NOT NULL,
    description         text,
    -- These three have no foreign key. If one is deleted, firings fail, and do not make their tasks somewhere else.
    assignee_agent_id   uuid,
    project_id          uuid,
    parent_issue_id     uuid,
    priority            issue_priority NOT NULL,
    status              routine_status NOT NULL,
    concurrency_policy  concurrency_policy NOT NULL,
    catch_up_policy     catch_up_policy NOT NULL,
    -- Set while it is private in its own right: its owner's personal project, on which only they hold a reason.
    personal_project_id uuid,
    -- The private parent and project that a manager put it in. Their readers can read it too, until they are opened.
    placed_in           uuid[] NOT NULL DEFAULT '{}',
    revision            integer NOT NULL DEFAULT 1,
    created_by_user_id  text NOT NULL,
    created_by_agent_id uuid,
    -- Who last changed it or its triggers, other than to stop it, and when.
    changed_by_user_id  text NOT NULL,
    changed_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_triggered_at   timestamptz,
    -- Why its latest firings failed, and how many in a row have.
    failure_reason      text,
    failure_count       integer NOT NULL DEFAULT 0,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- A deleted routine loses its text. Its row still says who can read the runs that quoted it.
    deleted_at          timestamptz,
    UNIQUE (company_id, id)
);
CREATE INDEX routines_by_age ON routines (company_id, created_at, id) WHERE deleted_at IS NULL;
CREATE INDEX routines_by_place ON routines USING gin (placed_in);
CREATE INDEX routines_failing ON routines (company_id) WHERE failure_reason IS NOT NULL;

CREATE TABLE routine_triggers (
    id                uuid PRIMARY KEY,
    company_id        uuid NOT NULL,
    routine_id        uuid NOT NULL,
    kind              trigger_kind NOT NULL,
    label             text,
    enabled           boolean NOT NULL,
    cron_expression   text,
    timezone          text,
    -- Null unless it is a schedule, is enabled, and its routine is active.
    next_run_at       timestamptz,
    public_id         text UNIQUE,
    sealed_secret     text,
    signing_mode      signing_mode,
    replay_window_sec integer,
    last_rotated_at   timestamptz,
    last_fired_at     timestamptz,
    created_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    updated_at        timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, routine_id) REFERENCES routines (company_id, id)
);
CREATE INDEX routine_triggers_by_routine ON routine_triggers (routine_id);
CREATE INDEX routine_triggers_due ON routine_triggers (next_run_at) WHERE next_run_at IS NOT NULL;

-- A firing holds no payload. That is in its task, whose readers may be fewer than the routine's.
CREATE TABLE routine_firings (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    routine_id          uuid NOT NULL,
    -- The trigger and the task may have been deleted since.
    trigger_id          uuid,
    issue_id            uuid,
    source              firing_source NOT NULL,
    status              firing_status NOT NULL,
    responsible_user_id text NOT NULL,
    scheduled_for       timestamptz,
    coalesced_into_id   uuid,
    failure_reason      text,
    -- Digests of a webhook's delivery id and of its signature, by which a repeat is known.
    delivery_digest     bytea,
    signature_digest    bytea,
    created_at          timestamptz NOT NULL DEFAULT clock_timestamp(),
    FOREIGN KEY (company_id, routine_id) REFERENCES routines (company_id, id)
);
CREATE INDEX routine_firings_by_age ON routine_firings (routine_id, created_at, id);
CREATE INDEX routine_firings_with_tasks ON routine_firings (routine_id, created_at) WHERE status = 'issue_created';
CREATE INDEX routine_firings_by_task ON routine_firings (issue_id) WHERE status = 'issue_created';
CREATE UNIQUE INDEX routine_firings_by_delivery ON routine_firings (trigger_id, delivery_digest) WHERE delivery_digest IS NOT NULL;
CREATE INDEX routine_firings_by_signature ON routine_firings (trigger_id, signature_digest) WHERE signature_digest IS NOT NULL;

-- The routines that a holder may quote.
ALTER TABLE restrictions ADD routines uuid[] NOT NULL DEFAULT '{}';
