-- Waking an agent, and what holds a run back or ends it.

-- An agent without an engine, a command or a URL works elsewhere, with a key, and nothing but a wake by hand starts it.
CREATE OR REPLACE VIEW wakeable_agents AS
    SELECT id, company_id, adapter_type, runtime_config -> 'heartbeat' AS heartbeat FROM agents
    WHERE status NOT IN ('pending_approval', 'terminated')
        AND (
            adapter_config ->> CASE adapter_type WHEN 'http' THEN 'url' ELSE 'command' END <> ''
            OR (adapter_type = 'acp' AND adapter_config ->> 'engine' <> '')
        );

-- Wakes coalesce only for the same user, or one person's wake would borrow another's authority, and only with the
-- same payload or answer, or the later would replace the earlier. A wake that a private subtask causes stays apart too.
-- The index `runs_queued_once` uses this, so changing a stored run's digest needs a migration that builds it again.
CREATE OR REPLACE FUNCTION payload_digest(context jsonb) RETURNS text LANGUAGE sql IMMUTABLE
RETURN md5(
    (coalesce(context -> 'payload', '{}') - 'issueId' - 'taskId')::text
    || coalesce(context ->> 'interactionId', '') || coalesce(context ->> 'privateSubtaskId', '')
);

-- Of two wakes that coalesce, the later one's fields win, but the comments of both are kept: the ids of the last 50,
-- which fit into an environment variable, and a count of the rest.
CREATE OR REPLACE FUNCTION merged_context(earlier jsonb, later jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE
RETURN earlier || later || CASE WHEN earlier ? 'wakeCommentIds' AND later ? 'wakeCommentIds' THEN (
    SELECT jsonb_strip_nulls(jsonb_build_object(
        'wakeCommentIds', jsonb_path_query_array(jsonb_agg(id ORDER BY position), '$[last - 49 to last]'),
        'earlierCommentCount', nullif(
            greatest(count(*) - 50, 0)
                + coalesce((earlier ->> 'earlierCommentCount')::bigint, 0) + coalesce((later ->> 'earlierCommentCount')::bigint, 0),
            0
        )
    ))
    FROM (
        SELECT id, max(position) AS position
        FROM jsonb_array_elements((earlier -> 'wakeCommentIds') || (later -> 'wakeCommentIds')) WITH ORDINALITY listed (id, position)
        GROUP BY id
    ) comment
) ELSE '{}' END;

-- Whether a wake tells of a decided approval, or of an answer to a question.
CREATE OR REPLACE FUNCTION is_decision(context jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN context ?| '{approvalId,interactionId}';

-- Whether a wake tells of more than that its task is ready for work.
CREATE OR REPLACE FUNCTION has_news(context jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE RETURN context - 'privateSubtaskId' <> '{}';

CREATE OR REPLACE FUNCTION is_fresh_follow_up(run runs) RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN run.wake_reason = 'issue_follow_up' AND run.attempt = 0;

-- Whether the agent has written anything on the task since then, in a run or with its own key.
CREATE OR REPLACE FUNCTION has_written_on(task issues, agent uuid, since timestamptz) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM (SELECT * FROM audit_events WHERE company_id = task.company_id AND entity_id = task.id::text OFFSET 0) event
        WHERE actor_id = agent::text AND created_at > since AND action NOT IN ('issue.checked_out', 'issue.released')
    );
END
$$;

-- Until when an agent was told to slow down, or null if that is over.
CREATE OR REPLACE FUNCTION rate_limit_of(agent uuid) RETURNS timestamptz
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT max(rate_limited_until) FROM runs WHERE agent_id = agent AND rate_limited_until > statement_timestamp());
END
$$;

-- Why an agent may not run at all, or null if it may.
CREATE OR REPLACE FUNCTION agent_stopped_by(company uuid, agent uuid, agent_status agent_status) RETURNS run_wait
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF EXISTS (SELECT FROM budgets WHERE agent_id = agent AND spent >= amount) THEN
        RETURN 'agent_budget';
    ELSIF agent_status NOT IN ('active', 'idle', 'running', 'error') THEN
        RETURN 'agent_paused';
    ELSIF EXISTS (SELECT FROM budgets WHERE company_id = company AND agent_id IS NULL AND spent >= amount) THEN
        RETURN 'company_budget';
    END IF;
    RETURN NULL;
END
$$;

-- The agents that are neither paused nor over a budget.
CREATE OR REPLACE VIEW runnable_agents AS
    SELECT id, company_id, runtime_config -> 'heartbeat' AS heartbeat FROM agents
    WHERE agent_stopped_by(company_id, id, status) IS NULL;

-- What holds up every queued run of an agent.
CREATE OR REPLACE FUNCTION agent_waits_for(agent agents) RETURNS run_wait
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    stopped_by run_wait := agent_stopped_by(agent.company_id, agent.id, agent.status);
BEGIN
    IF stopped_by IS NOT NULL THEN
        RETURN stopped_by;
    ELSIF rate_limit_of(agent.id) IS NOT NULL THEN
        RETURN 'rate_limit';
    ELSIF (SELECT count(*) FROM runs WHERE agent_id = agent.id AND status = 'running')
        >= greatest(coalesce((agent.runtime_config #>> '{heartbeat,maxConcurrentRuns}')::numeric, 20), 1) THEN
        RETURN 'run_limit';
    END IF;
    RETURN NULL;
END
$$;

-- Whether a suspension keeps the agent from something that restricts the run.
CREATE OR REPLACE FUNCTION awaits_trust(run uuid, agent uuid) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN EXISTS (SELECT FROM agent_trust WHERE agent_id = agent AND suspended_at IS NOT NULL) AND EXISTS (
        SELECT FROM restricted_scopes(run) WHERE (SELECT bool_and(suspended) FROM live_reasons WHERE agent_id = agent AND scope_id = ANY (scopes))
    );
END
$$;

-- What holds up one run.
CREATE OR REPLACE FUNCTION run_waits_for(run runs) RETURNS run_wait
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF EXISTS (SELECT FROM runs WHERE agent_id = run.agent_id AND status = 'running' AND issue_id IS NOT DISTINCT FROM run.issue_id) THEN
        RETURN 'earlier_run';
    ELSIF EXISTS (SELECT FROM runs WHERE id = run.waits_for_run_id AND (status = 'running' OR present_until > statement_timestamp())) THEN
        RETURN 'workspace';
    -- An agent closes a subtask before its run ends, and only then are its commits collected.
    ELSIF run.wake_reason = 'issue_children_completed' AND EXISTS (
        SELECT FROM runs other, LATERAL (SELECT * FROM issues WHERE id = other.issue_id OFFSET 0) sub, issues task
        WHERE other.status = 'running' AND sub.parent_id = run.issue_id AND sub.status = 'done' AND task.id = run.issue_id
            AND EXISTS (SELECT FROM branches WHERE workspace_id = other.workspace_id)
            AND is_read_by_all(task.scopes, sub.scopes)
    ) THEN
        RETURN 'workspace';
    -- The queue cancels any other run on a paused task, and keeps its wake.
    ELSIF is_decision(run.context) AND EXISTS (SELECT FROM held_issues WHERE issue_id = run.issue_id AND mode = 'pause') THEN
        RETURN 'issue_paused';
    ELSIF awaits_trust(run.id, run.agent_id) THEN
        RETURN 'agent_changed';
    ELSIF run.not_before > statement_timestamp() THEN
        RETURN 'retry';
    END IF;
    RETURN NULL;
END
$$;

-- Whether a run's agent and person have lost a task that it works on, or a private one that it was served.
CREATE OR REPLACE FUNCTION has_lost_access(run runs) RETURNS boolean
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    reader reader := as_reader(run.company_id, run.responsible_user_id, run.agent_id);
BEGIN
    RETURN EXISTS (
        SELECT FROM restricted_scopes(run.id) r, LATERAL (SELECT issue_number FROM issues WHERE id = r.id OFFSET 0) i
        WHERE (
            (SELECT private_tasks FROM restrictions WHERE holder_id = run.id) @> issue_number
            OR EXISTS (SELECT FROM run_tasks WHERE holder_id = run.id AND issue_id = r.id)
        ) AND NOT EXISTS (SELECT FROM can_read_or_relaxed(reader, scopes) OFFSET 0)
    );
END
$$;
