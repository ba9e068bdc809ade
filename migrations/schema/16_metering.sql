-- What the model gateway asks before each call.

-- A run loses its token before it ends if its agent is changed, and its lease if its server stalls.
CREATE OR REPLACE FUNCTION may_call_model(run uuid) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM runs WHERE id = run AND status = 'running' AND token_hash IS NOT NULL AND lease_ends_at > now());
END
$$;

-- Adds a row to `model_calls` if the call may begin. Each `verdict` names a variant of `Verdict` in `domains/metering`.
--
-- A call begins only while what is spent, plus what the calls under way have reserved, is below each budget. A budget
-- is therefore exceeded by one call at most. All of this is one round trip, because the call's first byte waits for it.
CREATE OR REPLACE FUNCTION admit_model_call(
    call_id uuid, run uuid, connection uuid, known_digest text, provider_name text, asked_model text, priced_model text,
    lacks_price boolean, most_cents double precision, prompt_cents double precision, prompt_tokens bigint,
    OUT verdict text, OUT new_prices jsonb, OUT new_digest text
) LANGUAGE plpgsql SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    caller record;
BEGIN
    IF NOT may_call_model(run) THEN
        verdict := 'run_ended';
        RETURN;
    END IF;
    SELECT company_id, agent_id, issue_id, model INTO caller FROM runs WHERE id = run;

    SELECT prices, md5(prices::text) INTO new_prices, new_digest FROM model_connections
    WHERE id = connection AND md5(prices::text) <> known_digest;
    IF FOUND THEN
        verdict := 'prices_changed';
        RETURN;
    END IF;

    IF EXISTS (SELECT FROM budgets WHERE company_id = caller.company_id AND (agent_id IS NULL OR agent_id = caller.agent_id)) THEN
        -- One admission at a time in a company, on any server. The other kinds of lock are in `part_lock.rs`.
        PERFORM pg_advisory_xact_lock(6, hashtext(caller.company_id::text));
        -- One statement, so that a call that ends meanwhile counts either as spent or as reserved.
        WITH applying AS MATERIALIZED (
            SELECT agent_id, amount - spent AS remaining FROM budgets
            WHERE company_id = caller.company_id AND (agent_id IS NULL OR agent_id = caller.agent_id)
        )
        SELECT CASE
            WHEN bool_or(remaining <= 0) THEN 'over_budget'
            WHEN lacks_price THEN 'not_priced'
            WHEN most_cents > 0 AND bool_or(remaining <= reserved) THEN 'must_wait'
        END INTO verdict
        FROM applying, LATERAL (
            SELECT coalesce(sum(reserved_cents), 0) AS reserved FROM model_calls c
            WHERE c.company_id = caller.company_id AND c.agent_id = coalesce(applying.agent_id, c.agent_id)
        ) calls;
        IF verdict IS NOT NULL THEN
            RETURN;
        END IF;
    END IF;

    -- The call does not wait for the disk. Its cost is committed durably when it ends.
    SET LOCAL synchronous_commit = off;
    -- Every member sees the names of models, so a run must not be able to make one up.
    INSERT INTO model_calls (id, company_id, agent_id, run_id, issue_id, provider, model, reserved_cents, cost_cents, input_tokens)
    VALUES (
        call_id, caller.company_id, caller.agent_id, run, caller.issue_id, provider_name,
        coalesce(priced_model, CASE WHEN caller.model = asked_model THEN caller.model END, 'other'), most_cents, prompt_cents, prompt_tokens
    );
    verdict := 'admitted';
END
$$;
