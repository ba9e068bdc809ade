-- Amounts keep fractions of a cent, a call may have no price, and spending is also summed by what it was spent on.

-- The schema folder defines these again, and what uses them. A view keeps the types of its columns from changing.
SET LOCAL client_min_messages = warning;
DROP VIEW budgets, open_budget_incidents, this_months_costs CASCADE;
DROP FUNCTION costs_between;

-- A call with no price has a null `cost_cents`. `reported_by_run_id` is the run that sent the report, if one did.
ALTER TABLE cost_events ALTER cost_cents TYPE numeric, ALTER cost_cents DROP NOT NULL, ADD reported_by_run_id uuid;
ALTER TABLE daily_costs ALTER cost_cents TYPE numeric, ADD has_unmetered boolean NOT NULL DEFAULT false;
ALTER TABLE budget_incidents ALTER amount_observed TYPE numeric;

-- The events summed by work and model, since one run may make hundreds of calls. `run_id` is the run that chose the
-- two names, which are cut so that the key fits its index.
CREATE TABLE daily_work_costs (
    company_id          uuid NOT NULL REFERENCES companies,
    day                 date NOT NULL,
    issue_id            uuid,
    project_id          uuid,
    run_id              uuid,
    provider            text NOT NULL,
    model               text NOT NULL,
    cost_cents          numeric NOT NULL,
    input_tokens        bigint NOT NULL,
    cached_input_tokens bigint NOT NULL,
    output_tokens       bigint NOT NULL,
    has_unmetered       boolean NOT NULL,
    CONSTRAINT daily_work_costs_key UNIQUE NULLS NOT DISTINCT (company_id, day, issue_id, project_id, run_id, provider, model)
);

INSERT INTO daily_work_costs
SELECT company_id, (occurred_at AT TIME ZONE 'UTC')::date, issue_id, project_id, heartbeat_run_id, left(provider, 200), left(model, 200),
    sum(cost_cents), sum(input_tokens), sum(cached_input_tokens), sum(output_tokens), false
FROM cost_events GROUP BY 1, 2, 3, 4, 5, 6, 7;
