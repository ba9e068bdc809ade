-- What a contained run may read and write.

-- Engines are contained unless their configuration says otherwise, and other agents only if it says so.
CREATE OR REPLACE FUNCTION is_contained(agent agents) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN CASE agent.runtime_config -> 'contained' WHEN 'true' THEN true WHEN 'false' THEN false ELSE agent.adapter_type = 'acp' END;

-- The reach that a queued run would start with now.
CREATE OR REPLACE FUNCTION reach_at_start(run runs) RETURNS run_reach LANGUAGE sql STABLE RETURN CASE
    WHEN NOT (SELECT is_contained(a) FROM agents a WHERE a.id = run.agent_id) THEN 'uncontained'
    WHEN EXISTS (SELECT FROM issues WHERE id = run.issue_id AND visibility = 'private') THEN 'private_work'
    ELSE 'open_work'
END::run_reach;

-- Whom a run reads as.
CREATE OR REPLACE FUNCTION reader_of(run runs) RETURNS reader LANGUAGE sql STABLE
RETURN as_reader(run.company_id, run.responsible_user_id, run.agent_id);
