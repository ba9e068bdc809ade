-- Gives agent $1 the configuration $2 and the URL key $3, and appends the revision. $4 to $10 say why and by whom.
-- It writes nothing and returns no row if the agent has that configuration already.
WITH before AS (
    -- A blank agent, which has no revision yet, counts as having no configuration.
    SELECT CASE revision_number WHEN 0 THEN '{}' ELSE config_of(agents) END AS config FROM agents WHERE id = $1
), after AS (
    UPDATE agents SET
        url_key = $3,
        revision_number = revision_number + 1,
        updated_at = now(),
        name = next ->> 'name',
        role = (next ->> 'role')::agent_role,
        title = next ->> 'title',
        icon = next ->> 'icon',
        reports_to = (next ->> 'reportsTo')::uuid,
        capabilities = next ->> 'capabilities',
        adapter_type = next ->> 'adapterType',
        adapter_config = next -> 'adapterConfig',
        runtime_config = next -> 'runtimeConfig',
        budget_monthly_cents = (next -> 'budgetMonthlyCents')::int,
        metadata = nullif(next -> 'metadata', 'null'),
        can_create_agents = (next #> '{permissions,canCreateAgents}')::boolean,
        can_assign_tasks = (next #> '{permissions,canAssignTasks}')::boolean
    FROM (SELECT $2::jsonb AS next) request
    WHERE id = $1 AND config_of(agents) <> next
    RETURNING company_id, revision_number, config_of(agents) AS config
)
INSERT INTO agent_config_revisions (
    company_id, agent_id, revision_number, before_snapshot, after_snapshot, source, reason,
    rolled_back_from_revision_id, changed_by_agent_id, changed_by_user_id, on_behalf_of_user_id, run_id
)
SELECT company_id, $1, revision_number, before.config, after.config, $4, $5, $6, $7, $8, $9, $10 FROM before, after
RETURNING id, before_snapshot, after_snapshot,
    steering_of(before_snapshot) AS "steering_before!", steering_of(after_snapshot) AS "steering_after!"
