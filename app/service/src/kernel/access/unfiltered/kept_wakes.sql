-- Removes the wakes of company $1 whose obstacle $2 is gone, and returns those that are still wanted. It looks only at
-- agent $3, the tasks $4 and runs that ended with the error code $5, as far as those are given.
WITH lifted AS (
    DELETE FROM kept_wakes WHERE id IN (
        SELECT k.id FROM kept_wakes k
        LEFT JOIN runs r ON r.id = k.run_id
        LEFT JOIN issues i ON i.id = k.issue_id
        WHERE k.company_id = $1 AND k.obstacle = $2 AND k.agent_id = coalesce($3, k.agent_id)
            AND ($4::uuid[] IS NULL OR k.issue_id = ANY ($4)) AND ($5::text IS NULL OR r.error_code = $5)
            AND EXISTS (
                SELECT FROM wakeable_agents WHERE id = k.agent_id AND heartbeat -> 'wakeOnDemand' IS DISTINCT FROM 'false'
            )
            AND CASE k.obstacle
                WHEN 'hold' THEN NOT EXISTS (
                    SELECT FROM held_issues WHERE issue_id = i.id AND (mode = 'pause' OR created_at = i.cancelled_at)
                )
                WHEN 'access' THEN EXISTS (SELECT FROM acting_members WHERE company_id = $1 AND user_id = k.user_id) AND CASE
                    WHEN r.error_code = 'access_lost' THEN NOT has_lost_access(r)
                    ELSE meets_restrictions(as_reader($1, k.user_id, k.agent_id), r.id)
                END
                ELSE true
            END
        -- A row that is locked is being handed to a run.
        FOR UPDATE OF k SKIP LOCKED
    )
    RETURNING *
)
SELECT k.run_id AS "run_id?: RunId", k.agent_id AS "agent_id!: AgentId", k.user_id AS "user_id!",
    k.issue_id AS "issue_id?: IssueId", k.source AS "source!", k.reason AS "reason!",
    k.context AS "context!: Json<WakeContext>"
FROM lifted k LEFT JOIN issues i ON i.id = k.issue_id
WHERE CASE
    -- An agent that is not the assignee is woken for recent news that was meant for it, unless it has answered.
    WHEN (i.assignee_agent_id = k.agent_id AND i.status NOT IN ('done', 'cancelled')) IS NOT TRUE THEN
        (k.reason = 'issue_comment_mentioned' OR k.context ?| '{approvalId,payload}')
        AND k.kept_at > now() - interval '30 days' AND NOT has_written_on(i, k.agent_id, k.kept_at)
    WHEN has_news(k.context) THEN true
    -- The rest say only that the task is ready, which another run may have been told since.
    ELSE (i.status IN ('todo', 'in_progress') OR (i.status <> 'backlog' AND NOT has_written_on(i, k.agent_id, k.kept_at)))
        AND NOT EXISTS (SELECT FROM open_blockers WHERE issue_id = i.id)
        AND NOT EXISTS (
            SELECT FROM runs WHERE issue_id = i.id AND agent_id = k.agent_id AND (status = 'queued' OR started_at > k.kept_at)
        )
END
ORDER BY k.kept_at
