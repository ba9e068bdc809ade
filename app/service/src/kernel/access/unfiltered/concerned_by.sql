-- The agents to tell of a decision on approval $2 of company $1, once for each user that they act for.
-- An agent whose access is suspended is among them, and its run waits until the change to it is confirmed.
WITH linked AS (
    SELECT issue_id FROM issue_approvals WHERE company_id = $1 AND approval_id = $2
), pair (agent_id, user_id) AS (
    SELECT requested_by_agent_id, responsible_user_id FROM approvals WHERE id = $2
    UNION ALL
    SELECT assignee_agent_id, assigned_by_user_id FROM linked JOIN issues ON id = issue_id
    WHERE status NOT IN ('done', 'cancelled')
)
SELECT DISTINCT ON (agent_id, user_id) agent_id AS "agent_id!: AgentId", user_id AS "user_id!",
    ARRAY(
        SELECT id FROM readable_issues(as_reader($1, user_id, NULL)) i
        WHERE id IN (TABLE linked UNION SELECT issue_id FROM approval_tasks WHERE approval_id = $2)
            AND (cardinality(scopes) = 0 OR EXISTS (
                SELECT FROM live_reasons r WHERE r.agent_id = pair.agent_id AND r.scope_id = ANY (i.scopes)
            ))
        -- The run is on the first. A contained one can be told of the decision only on a task that has it within reach.
        ORDER BY NOT meets_restrictions(reader_within($1, user_id, agent_id, reach_on(agent_id, id), id), $2),
            assignee_agent_id IS DISTINCT FROM agent_id, issue_number
    ) AS "issue_ids!: Vec<IssueId>"
FROM pair
WHERE num_nonnulls(agent_id, user_id) = 2
    AND EXISTS (
        SELECT FROM readable_approvals(as_reader($1, user_id, CASE WHEN NOT awaits_trust($2, agent_id) THEN agent_id END))
        WHERE id = $2
    )
ORDER BY agent_id, user_id
