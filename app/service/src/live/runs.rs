//! The frames about runs. Each row is read through the run's needs as they are at that moment.

use foldback_model::{ApiError, ApiResult, LogLine};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::Caller;
use crate::access::Member;

/// A run's event by its number, or its log line by its end.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub run_id: Uuid,
    pub is_log: bool,
    pub place: i64,
}

pub(super) struct RunFrame {
    pub run_id: Uuid,
    pub kind: &'static str,
    pub payload: Value,
}

pub(super) async fn frames(
    caller: &Caller,
    member: &Member,
    records: Vec<Record>,
) -> ApiResult<Vec<RunFrame>> {
    if records.is_empty() {
        return Ok(Vec::new());
    }
    let (run_ids, is_log, places): (Vec<_>, Vec<_>, Vec<_>) = records
        .iter()
        .map(|record| (record.run_id, record.is_log, record.place))
        .collect();
    let rows = sqlx::query!(
        r#"SELECT r.id AS "id!", r.agent_id, r.issue_id, r.invocation_source, r.trigger_detail, r.error_code, r.started_at, r.finished_at,
               l.line AS "line?", e.seq AS "seq?", e.event_type AS "event_type?", e.message AS "message?", e.payload AS "payload?",
               (SELECT status FROM agents WHERE id = r.agent_id) AS agent_status
           FROM unnest($4::uuid[], $5::boolean[], $6::bigint[]) WITH ORDINALITY told (run_id, is_log, place, turn)
           CROSS JOIN LATERAL (SELECT * FROM readable_runs($1, $2, $3) WHERE id = told.run_id OFFSET 0) r
           LEFT JOIN run_log_lines l ON is_log AND l.run_id = r.id AND l.end_offset = place
           LEFT JOIN run_events e ON NOT is_log AND e.run_id = r.id AND e.seq = place
           ORDER BY turn"#,
        member.company_id(),
        member.user_id(),
        member.agent_id(),
        &run_ids,
        &is_log,
        &places,
    );
    let mut frames = Vec::new();
    for row in rows.fetch_all(caller.pool()).await? {
        let mut frame = |kind, mut payload: Value| {
            (payload["runId"], payload["agentId"], payload["issueId"]) =
                (json!(row.id), json!(row.agent_id), json!(row.issue_id));
            frames.push(RunFrame {
                run_id: row.id,
                kind,
                payload,
            });
        };
        let details = row.payload.unwrap_or_default();
        match (row.line, details["status"].as_str()) {
            (Some(line), _) => {
                let mut payload =
                    json!(serde_json::from_str::<LogLine>(&line).map_err(ApiError::internal)?);
                payload["truncated"] = false.into();
                frame("heartbeat.run.log", payload);
            }
            (None, None) => {
                frame(
                    "heartbeat.run.event",
                    json!({ "seq": row.seq, "eventType": row.event_type, "message": row.message, "payload": details }),
                );
            }
            (None, Some(status)) => {
                let payload = json!({
                    "status": status, "invocationSource": row.invocation_source, "triggerDetail": row.trigger_detail, "error": details["error"],
                    "errorCode": row.error_code, "startedAt": row.started_at, "finishedAt": row.finished_at,
                });
                if status == "queued" {
                    frame("heartbeat.run.queued", payload);
                } else {
                    frame("heartbeat.run.status", payload);
                    frame(
                        "agent.status",
                        json!({ "status": row.agent_status, "outcome": status }),
                    );
                }
            }
        }
    }
    Ok(frames)
}
