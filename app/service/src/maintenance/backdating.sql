-- Moves each time of task $1, and of its comments, changes, runs and approvals, back to $2 if it is later.
-- `least` would turn a null into $2, so the times that may be null use CASE.
WITH comments AS (
    UPDATE issue_comments SET created_at = $2 WHERE issue_id = $1 AND created_at > $2
), changes AS (
    UPDATE issue_changes SET created_at = $2 WHERE issue_id = $1 AND created_at > $2
), task_runs AS (
    UPDATE runs SET
        created_at = least(created_at, $2),
        started_at = CASE WHEN started_at > $2 THEN $2 ELSE started_at END,
        finished_at = CASE WHEN finished_at > $2 THEN $2 ELSE finished_at END
    WHERE issue_id = $1
    RETURNING id
), wakes AS (
    -- A made-up past must start no run when its agent is given a command.
    DELETE FROM kept_wakes WHERE issue_id = $1
), events AS (
    UPDATE run_events SET created_at = $2 WHERE run_id IN (TABLE task_runs) AND created_at > $2
), links AS (
    UPDATE issue_approvals SET created_at = least(created_at, $2) WHERE issue_id = $1 RETURNING approval_id
), linked_approvals AS (
    UPDATE approvals SET
        created_at = least(created_at, $2),
        updated_at = least(updated_at, $2),
        decided_at = CASE WHEN decided_at > $2 THEN $2 ELSE decided_at END
    WHERE id IN (TABLE links)
), told AS (
    UPDATE notifications SET created_at = $2, shown_at = CASE WHEN shown_at IS NOT NULL THEN $2 END
    WHERE issue_id = $1 AND created_at > $2
), submissions AS (
    UPDATE approval_revisions SET replaced_at = $2 WHERE approval_id IN (TABLE links) AND replaced_at > $2
)
UPDATE issues SET
    created_at = least(created_at, $2),
    updated_at = least(updated_at, $2),
    started_at = CASE WHEN started_at > $2 THEN $2 ELSE started_at END,
    completed_at = CASE WHEN completed_at > $2 THEN $2 ELSE completed_at END
WHERE id = $1
