-- Where a company's agents reach a model.

CREATE TYPE model_provider AS ENUM ('anthropic', 'openai', 'gemini');

CREATE TABLE model_connections (
    id             uuid PRIMARY KEY,
    company_id     uuid NOT NULL REFERENCES companies,
    name           text NOT NULL,
    provider       model_provider NOT NULL,
    base_url       text NOT NULL,
    -- Encrypted. A local server may need none.
    sealed_key     text,
    subscription   boolean NOT NULL,
    prices         jsonb NOT NULL,
    -- The address and the key never change. A successor has the new ones.
    replaced_by_id uuid REFERENCES model_connections,
    created_at     timestamptz NOT NULL DEFAULT clock_timestamp(),
    UNIQUE (company_id, id)
);
