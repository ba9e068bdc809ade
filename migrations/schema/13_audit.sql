-- Keeps the audit log append-only, and feeds its hash chain.

CREATE OR REPLACE TRIGGER audit_events_stand BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_events EXECUTE FUNCTION refuse_rewrite();

CREATE OR REPLACE TRIGGER audit_chain_stands BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_chain EXECUTE FUNCTION refuse_rewrite();

-- Queues new entries for the background task that hashes them, so that writers never wait for the chain's head.
CREATE OR REPLACE FUNCTION queue_for_chain() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO audit_backlog (company_id, seqs) SELECT company_id, array_agg(seq) FROM added GROUP BY company_id;
    RETURN NULL;
END
$$;

CREATE OR REPLACE TRIGGER audit_events_await_the_chain AFTER INSERT ON audit_events REFERENCING NEW TABLE added EXECUTE FUNCTION queue_for_chain();
