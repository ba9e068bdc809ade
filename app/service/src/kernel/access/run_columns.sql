-- What every query on runs `r` selects. `RunQuery` drops the second group for a reader who cannot read the run.
r.id, r.company_id, r.agent_id, (SELECT name FROM agents WHERE id = r.agent_id) AS agent_name,
adapter_type, invocation_source, status, started_at, finished_at, created_at, usage.*, access.readable,

r.id AS run_id, responsible_user_id, trigger_detail, wake_reason, coalesced_count,
issue_id, (SELECT identifier FROM issues WHERE id = r.issue_id) AS issue_identifier,
exit_code, signal, error, error_code, log_bytes, workspace_id AS execution_workspace_id,
attempt, retry_of_run_id, (SELECT id FROM runs WHERE retry_of_run_id = r.id ORDER BY created_at LIMIT 1) AS next_run_id,
CASE status WHEN 'queued' THEN greatest(not_before, rate_limit_of(r.agent_id)) END AS not_before,
reach, engine, connection_id, r.model,
(SELECT asset_path(assets) FROM assets WHERE run_id = r.id) AS response_path,
CASE status WHEN 'queued' THEN
    coalesce((SELECT agent_waits_for(a) FROM agents a WHERE a.id = r.agent_id), run_waits_for(r), 'server')
END AS waiting_for
