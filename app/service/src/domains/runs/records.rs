//! A run's events.

use foldback_model::runs::{ListRunEvents, RunEvent, RunEventKind, RunEventLevel, RunStatus};
use foldback_model::{ApiResult, Choice, Limit, Offset, RunId};
use serde_json::{Value, json};
use sqlx::PgExecutor;

use crate::kernel::{Caller, ReadableRun};

const DEFAULT_LIMIT: i32 = 200;

/// Adds an event, and tells every server.
pub(super) async fn note(
    db: impl PgExecutor<'_>,
    run_id: RunId,
    kind: RunEventKind,
    message: &str,
    payload: Value,
) -> ApiResult<()> {
    let is_warning = kind == RunEventKind::Warning || !payload["error"].is_null();
    let level = if is_warning {
        RunEventLevel::Warn
    } else {
        RunEventLevel::Info
    };
    sqlx::query!(
        "WITH run AS (
             UPDATE runs SET event_count = event_count + 1 WHERE id = $1 RETURNING company_id, event_count
         ), event AS (
             INSERT INTO run_events SELECT company_id, $1, event_count, $2, $3, $4, $5 FROM run
         )
         SELECT FROM run,
             pg_notify('foldback', json_build_object('RunEvent', json_build_array(company_id, $1, event_count))::text)",
        run_id as _,
        kind.as_str(),
        level.as_str(),
        message,
        payload,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub(super) async fn note_status(
    db: impl PgExecutor<'_>,
    run_id: RunId,
    status: RunStatus,
    error: Option<&str>,
) -> ApiResult<()> {
    let words = status.as_str().replace('_', " ");
    let message = match error {
        Some(error) => format!("Run {words}: {error}"),
        None => format!("Run {words}"),
    };
    let payload = json!({ "status": status, "error": error });
    note(db, run_id, RunEventKind::Lifecycle, &message, payload).await
}

/// Another wake has joined a retry or a follow-up. The event tells its page, and makes a server look at the queue.
pub(super) async fn note_joined(db: impl PgExecutor<'_>, run_id: RunId) -> ApiResult<()> {
    let payload = json!({ "status": RunStatus::Queued });
    note(db, run_id, RunEventKind::Lifecycle, "Woken again", payload).await
}

pub async fn list_run_events(caller: &Caller, input: ListRunEvents) -> ApiResult<Vec<RunEvent>> {
    let run = caller.run(input.id).await?;
    let after_seq = input.after_seq.map_or(0, Offset::get);
    let limit = input.limit.map_or(DEFAULT_LIMIT, Limit::get);
    events(caller, &run, after_seq, limit).await
}

pub(super) async fn events(
    caller: &Caller,
    run: &ReadableRun,
    after_seq: i32,
    limit: i32,
) -> ApiResult<Vec<RunEvent>> {
    let query = sqlx::query!(
        "SELECT run_id, seq, event_type, level, message, payload, created_at FROM run_events
         WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        run.id as _,
        after_seq,
        i64::from(limit),
    );
    let rows = query.fetch_all(caller.pool()).await?;
    let events = rows.into_iter().map(|row| RunEvent {
        run_id: row.run_id,
        seq: row.seq,
        event_type: row.event_type,
        paperclip: Default::default(),
        level: row.level,
        message: row.message,
        payload: row.payload,
        created_at: row.created_at,
    });
    Ok(events.collect())
}
