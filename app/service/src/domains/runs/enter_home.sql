-- Makes starting run $1 the last one in its home, which is created if there is none.
WITH run AS (
    SELECT * FROM runs WHERE id = $1
), earlier AS (
    SELECT h.last_run_id FROM agent_homes h, run
    WHERE (h.agent_id, h.user_id) = (run.agent_id, run.responsible_user_id) AND h.issue_id IS NOT DISTINCT FROM run.issue_id
)
INSERT INTO agent_homes AS home (id, company_id, agent_id, user_id, issue_id, last_run_id)
SELECT gen_random_uuid(), company_id, agent_id, responsible_user_id, issue_id, id FROM run
ON CONFLICT (agent_id, user_id, issue_id) DO UPDATE SET last_run_id = excluded.last_run_id, last_used_at = now()
RETURNING home.id,
    (TABLE earlier) AS "earlier_run_id?: RunId",
    -- One engine cannot resume another's session.
    CASE WHEN session_of = (SELECT engine FROM run) THEN session_id END AS session_id,
    told_until
