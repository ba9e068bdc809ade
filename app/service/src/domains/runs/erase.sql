-- Erases the text that the ended runs $1 hold. Their agent, times, status and cost stay.
WITH lines AS (
    DELETE FROM run_log_lines WHERE run_id = ANY ($1)
), events AS (
    DELETE FROM run_events WHERE run_id = ANY ($1)
), responses AS (
    DELETE FROM assets WHERE run_id = ANY ($1)
), operations AS (
    UPDATE workspace_operations SET log = '' WHERE run_id = ANY ($1)
), homes AS (
    -- A home holds the agent's transcript. Its folder goes once its row has.
    DELETE FROM agent_homes WHERE last_run_id = ANY ($1)
)
UPDATE runs SET context = '{}', trigger_detail = NULL, result = NULL, error = NULL, stdout_excerpt = NULL,
    stderr_excerpt = NULL, log_removed_at = now()
WHERE id = ANY ($1)
