-- The audit log is append-only, and hash-chained per company. The chain is extended behind the writes, which would
-- otherwise all wait for its head.

CREATE TRIGGER audit_events_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events EXECUTE FUNCTION refuse_rewrite();

CREATE TABLE audit_chain (
    company_id uuid NOT NULL,
    position   bigint NOT NULL,
    seq        bigint NOT NULL,
    -- Null if the row was gone before it could be chained.
    event_id   uuid,
    hash       bytea NOT NULL,
    PRIMARY KEY (company_id, position)
);
CREATE TRIGGER audit_chain_stands BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_chain EXECUTE FUNCTION refuse_rewrite();

-- Rows that are yet to be chained. `seq` cannot say which, because transactions do not commit in its order.
CREATE TABLE audit_backlog (
    id         bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    company_id uuid NOT NULL,
    seqs       bigint[] NOT NULL
);
INSERT INTO audit_backlog (company_id, seqs) SELECT company_id, array_agg(seq) FROM audit_events GROUP BY company_id;

CREATE FUNCTION queue_for_chain() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_backlog (company_id, seqs) SELECT company_id, array_agg(seq) FROM added GROUP BY company_id;
    RETURN NULL;
END
$$;
CREATE TRIGGER audit_events_await_the_chain AFTER INSERT ON audit_events REFERENCING NEW TABLE added EXECUTE FUNCTION queue_for_chain();
