-- The totals on the dashboard of company $1, as one row.
SELECT
    (SELECT count(*) FROM approvals WHERE company_id = $1 AND status = 'pending') AS "approvals!",
    (SELECT budget_monthly_cents FROM companies WHERE id = $1) AS "budget!",
    (SELECT coalesce(sum(cost_cents), 0)::float8 FROM this_months_costs WHERE company_id = $1) AS "spent!: foldback_model::Money",
    (SELECT count(*) FROM open_budget_incidents WHERE company_id = $1) AS "incidents!",
    *
FROM (
    SELECT count(*) FILTER (WHERE status IN ('active', 'idle')) AS "active!",
        count(*) FILTER (WHERE status = 'running') AS "running!",
        count(*) FILTER (WHERE status = 'paused') AS "paused!",
        count(*) FILTER (WHERE status = 'error') AS "error!",
        count(*) FILTER (WHERE pause_reason = 'budget') AS "over_budget!"
    FROM agents WHERE company_id = $1
) agents, (
    SELECT coalesce(sum(total) FILTER (WHERE status NOT IN ('done', 'cancelled')), 0)::bigint AS "open!",
        coalesce(sum(total) FILTER (WHERE status = 'in_progress'), 0)::bigint AS "in_progress!",
        coalesce(sum(total) FILTER (WHERE status = 'blocked'), 0)::bigint AS "blocked!",
        coalesce(sum(total) FILTER (WHERE status = 'done'), 0)::bigint AS "done!"
    FROM issue_totals WHERE company_id = $1
) tasks
