-- The model calls that are under way. A row reserves part of a budget, and becomes a cost event when its call ends.
-- There are no foreign keys, because checking one would lock a row of another table before every call.
CREATE TABLE model_calls (
    id                  uuid PRIMARY KEY,
    company_id          uuid NOT NULL,
    agent_id            uuid NOT NULL,
    run_id              uuid NOT NULL,
    issue_id            uuid,
    provider            text NOT NULL,
    model               text NOT NULL,
    -- The most that it can cost.
    reserved_cents      double precision NOT NULL,
    -- What it had used at `renewed_at`, which is recorded if its server stops. Without a price, there is no cost.
    cost_cents          double precision,
    input_tokens        bigint NOT NULL,
    cached_input_tokens bigint NOT NULL DEFAULT 0,
    output_tokens       bigint NOT NULL DEFAULT 0,
    renewed_at          timestamptz NOT NULL DEFAULT clock_timestamp()
);
CREATE INDEX model_calls_by_company ON model_calls (company_id);
