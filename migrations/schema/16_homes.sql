-- The folders in which agents remember their work.

-- Whether a home's agent and person have lost anything that its runs were served. A suspension of trust is no loss yet.
CREATE OR REPLACE FUNCTION is_lost(home agent_homes) RETURNS boolean
LANGUAGE plpgsql STABLE COST 1000 SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN NOT EXISTS (SELECT FROM working_agents WHERE id = home.agent_id)
        OR NOT EXISTS (SELECT FROM acting_members WHERE company_id = home.company_id AND user_id = home.user_id)
        OR NOT (
            meets_restrictions(as_reader(home.company_id, home.user_id, home.agent_id), home.last_run_id)
            OR (
                awaits_trust(home.last_run_id, home.agent_id)
                AND meets_restrictions(as_reader(home.company_id, home.user_id, NULL), home.last_run_id)
            )
        );
END
$$;

-- Whether a run is one of those that share the session of this agent, person and task.
CREATE OR REPLACE FUNCTION is_run_of_session(run uuid, agent uuid, person text, task uuid) RETURNS boolean LANGUAGE sql STABLE
RETURN EXISTS (SELECT FROM runs WHERE id = run AND (agent_id, responsible_user_id, issue_id) = (agent, person, task));
