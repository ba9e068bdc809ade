//! A run's events.

use foldback_model::{ApiResult, Limit, ListRunEvents, Offset, RunEvent, RunStatus};
use serde_json::{Value, json};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::Caller;
use crate::access::ReadableRun;

pub(super) async fn note(
    db: impl PgExecutor<'_>,
    run_id: Uuid,
    kind: &str,
    message: &str,
    payload: Value,
) -> ApiResult<()> {
    let level = if kind == "warning" || !payload["error"].is_null() {
        "warn"
    } else {
        "info"
    };
    sqlx::query!(
        "WITH run AS (UPDATE runs SET event_count = event_count + 1 WHERE id = $1 RETURNING company_id, event_count), event AS (
             INSERT INTO run_events SELECT company_id, $1, event_count, $2, $3, $4, $5 FROM run
         )
         SELECT FROM run, pg_notify('foldback', json_build_object('RunEvent', json_build_array(company_id, $1, event_count))::text)",
        run_id,
        kind,
        level,
        message,
        payload,
    )
    .execute(db)
    .await?;
    Ok(())
}

pub(super) async fn note_status(
    db: impl PgExecutor<'_>,
    run_id: Uuid,
    status: RunStatus,
    error: Option<&str>,
) -> ApiResult<()> {
    let message = format!(
        "Run {}{}",
        status.to_string().replace('_', " "),
        error.map(|error| format!(": {error}")).unwrap_or_default()
    );
    note(
        db,
        run_id,
        "lifecycle",
        &message,
        json!({ "status": status, "error": error }),
    )
    .await
}

pub async fn list_run_events(caller: &Caller, input: ListRunEvents) -> ApiResult<Vec<RunEvent>> {
    events(
        caller,
        &caller.run(input.id).await?,
        input.after_seq.map_or(0, Offset::get),
        input.limit.map_or(200, Limit::get),
    )
    .await
}

pub(super) async fn events(
    caller: &Caller,
    run: &ReadableRun,
    after_seq: i32,
    limit: i32,
) -> ApiResult<Vec<RunEvent>> {
    let events = sqlx::query_as!(
        RunEvent,
        r#"SELECT run_id, seq, event_type, 'system' AS "stream!", level, message, payload, created_at FROM run_events
           WHERE run_id = $1 AND seq > $2 ORDER BY seq LIMIT $3"#,
        run.id,
        after_seq,
        i64::from(limit),
    );
    Ok(events.fetch_all(caller.pool()).await?)
}
