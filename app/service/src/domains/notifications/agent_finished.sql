-- Tells a person that their agent has finished with a task. $1 is the company, $2 the person for whom the run acted,
-- and $3 the run.
--
-- A run that failed is no news here, because it waits for its person among the things that need them.
WITH finished AS (
    SELECT run.id, run.issue_id, run.agent_id
    FROM readable_runs(as_reader($1, $2, NULL)) run, has_inbox($1, $2)
    WHERE run.id = $3 AND run.status = 'succeeded' AND run.invocation_source <> 'timer'
        AND EXISTS (SELECT FROM readable_issues(as_reader($1, $2, NULL)) WHERE id = run.issue_id OFFSET 0)
        -- The agent has not finished while a follow-up or another wake is still to come.
        AND NOT EXISTS (
            SELECT FROM readable_runs(as_reader($1, $2, NULL)) other
            WHERE other.agent_id = run.agent_id AND other.issue_id = run.issue_id AND other.responsible_user_id = $2
                AND other.status = 'queued'
            OFFSET 0
        )
), replaced AS (
    -- The new item stands for what the run has already told the person, and for the agent's earlier finish.
    DELETE FROM notifications WHERE ctid = ANY (ARRAY(
        SELECT n.ctid FROM finished JOIN notifications n ON n.issue_id = finished.issue_id AND n.user_id = $2
        WHERE n.shown_at <= clock_timestamp() AND NOT n.has_more_rows AND NOT n.is_archived
            AND n.actor_agent_id = finished.agent_id
            AND (n.kind = 'agent_finished' OR (n.kind IN ('commented', 'status_changed') AND n.run_id = $3 AND NOT n.is_read))
        FOR UPDATE OF n SKIP LOCKED
    ))
    RETURNING run_id, new_status, created_at
), written AS (
    INSERT INTO notifications (id, company_id, user_id, shown_at, kind, issue_id, run_id, actor_agent_id, comment_id, new_status)
    SELECT gen_random_uuid(), $1, $2, clock_timestamp(), 'agent_finished', issue_id, id, agent_id,
        (
            SELECT c.id FROM issue_comments c
            WHERE c.issue_id = finished.issue_id AND c.created_by_run_id = $3 AND c.deleted_at IS NULL
            ORDER BY c.created_at DESC LIMIT 1
        ),
        (SELECT new_status FROM replaced WHERE run_id = $3 AND new_status IS NOT NULL ORDER BY created_at DESC LIMIT 1)
    FROM finished
    RETURNING user_id
)
SELECT FROM written, announce_inboxes($1, ARRAY[user_id])
