-- The agents' tasks that have no unfinished subtask but those in $1. Agent $2, in its run $3, is finishing those.
--
-- What the readers of a task see must not depend on subtasks that are hidden from some of them. So a subtask that they
-- can all read is the last if the others that they can all read are finished. Any other counts only if the agent's run
-- could read it, and is the last if all the others that the run could read are finished.
WITH finishing AS MATERIALIZED (
    SELECT DISTINCT ON (task.id, is_shown) task.id, task.issue_number, task.scopes, task.assignee_agent_id,
        task.assigned_by_user_id, sub.id AS subtask_id, is_shown, reader
    FROM issues sub JOIN issues task ON task.id = sub.parent_id, LATERAL (
        SELECT is_read_by_all(task.scopes, sub.scopes) AS is_shown, reader_within(
            task.company_id, task.assigned_by_user_id, task.assignee_agent_id,
            reach_on(task.assignee_agent_id, task.id), task.id
        ) AS reader
        OFFSET 0
    ) access
    WHERE sub.id = ANY ($1) AND num_nonnulls(task.assignee_agent_id, task.assigned_by_user_id) = 2
        AND task.status NOT IN ('backlog', 'done', 'cancelled')
        AND NOT EXISTS (SELECT FROM open_blockers WHERE issue_id = task.id)
        AND (is_shown OR EXISTS (SELECT FROM can_read(reader, sub.scopes)))
        -- An agent knows what it has done itself, unless it did so in a run on another task.
        AND (task.assignee_agent_id = $2 AND (
            $3::uuid IS NULL OR task.checkout_run_id = $3 OR EXISTS (SELECT FROM runs WHERE id = $3 AND issue_id = task.id)
        )) IS NOT TRUE
    ORDER BY task.id, is_shown
)
SELECT DISTINCT ON (f.issue_number) f.id AS "issue_id!: IssueId", f.assignee_agent_id AS "agent_id!: AgentId",
    f.assigned_by_user_id AS "assigned_by_user_id!",
    CASE WHEN NOT f.is_shown THEN f.subtask_id END AS "private_subtask_id?: IssueId"
FROM finishing f
WHERE NOT EXISTS (
    SELECT FROM issues other
    WHERE other.parent_id = f.id AND other.status NOT IN ('done', 'cancelled') AND other.id <> ALL ($1) AND CASE
        WHEN f.is_shown THEN is_read_by_all(f.scopes, other.scopes)
        ELSE EXISTS (SELECT FROM can_read(f.reader, other.scopes))
    END
    OFFSET 0
)
ORDER BY f.issue_number, f.is_shown DESC
