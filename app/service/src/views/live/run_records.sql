-- The events and log lines that notices have named, in the order of the notices, of the runs that reader $1 can read.
-- $2, $3 and $4 are parallel arrays. A position is an event's number, or the offset at which a log line ends.
SELECT r.id AS "run_id!: RunId",
    r.agent_id AS "agent_id!: AgentId",
    r.issue_id AS "issue_id?: IssueId",
    r.invocation_source AS "invocation_source!",
    r.trigger_detail AS "trigger_detail?",
    r.error_code AS "error_code?",
    r.started_at AS "started_at?",
    r.finished_at AS "finished_at?",
    (SELECT status FROM agents WHERE id = r.agent_id) AS "agent_status!",
    l.line AS "line?",
    e.seq AS "seq?",
    e.event_type AS "event_type?",
    e.message AS "message?",
    e.payload AS "payload?"
FROM unnest($2::uuid[], $3::boolean[], $4::bigint[]) WITH ORDINALITY named (run_id, is_log, position, turn)
CROSS JOIN LATERAL (SELECT * FROM readable_runs($1) WHERE id = named.run_id OFFSET 0) r
LEFT JOIN run_log_lines l ON is_log AND l.run_id = r.id AND l.end_offset = named.position
LEFT JOIN run_events e ON NOT is_log AND e.run_id = r.id AND e.seq = named.position
ORDER BY turn
