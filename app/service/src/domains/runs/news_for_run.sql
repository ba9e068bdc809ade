-- The kept wakes whose news starting run $1 takes on, latest first. An agent that takes no wakes learns of a decision
-- in its next run without a task. A payload, and what a private subtask has caused, need a run of their own.
SELECT k.id AS "id!", k.run_id AS "run_id?: RunId", k.reason AS "reason!", k.context AS "context!: Json<WakeContext>",
    ARRAY(
        SELECT i.id FROM jsonb_array_elements_text(k.context -> 'issueIds') WITH ORDINALITY listed (id, position),
            LATERAL (SELECT id FROM readable_issues(reader_of(r)) WHERE id = listed.id::uuid OFFSET 0) i
        ORDER BY position
    ) AS "readable_issue_ids!: Vec<IssueId>"
FROM runs r, LATERAL (
    SELECT id FROM kept_wakes WHERE agent_id = r.agent_id AND user_id = r.responsible_user_id AND issue_id = r.issue_id
    UNION ALL
    SELECT id FROM kept_wakes WHERE r.issue_id IS NULL AND agent_id = r.agent_id AND user_id = r.responsible_user_id
        AND (issue_id IS NULL OR (obstacle = 'not_wakeable' AND context ? 'approvalId'))
) found JOIN kept_wakes k USING (id)
WHERE r.id = $1 AND r.wake_reason <> 'agent_test'
    AND coalesce(k.context -> 'payload', '{}') - 'issueId' - 'taskId' = '{}' AND NOT k.context ? 'privateSubtaskId'
    AND (NOT k.context ? 'approvalId' OR meets_restrictions(reader_of(r), (k.context ->> 'approvalId')::uuid))
ORDER BY k.kept_at DESC
-- A row that is locked is being queued.
FOR UPDATE OF k SKIP LOCKED
