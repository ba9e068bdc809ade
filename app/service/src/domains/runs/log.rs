//! A run's output.

use foldback_model::runs::{
    GetLog, GetRunOutput, Log, LogLine, LogStream, Transcript, TranscriptEntry, TranscriptPart,
};
use foldback_model::{ApiError, ApiResult, Offset, RecordPath, RunId};
use serde_json::json;
use sqlx::{PgExecutor, PgPool};

use super::records;
use crate::kernel::{Caller, ReadableRun};

const DEFAULT_BYTES: i32 = 256_000;
const TRANSCRIPT_BYTES: i64 = 128 << 10;
const TRANSCRIPT_EVENTS: i32 = 1000;

pub(super) fn as_ndjson(line: &LogLine) -> String {
    format!("{}\n", json!(line))
}

/// Also tells every server's sockets.
pub(super) async fn append(db: &PgPool, run_id: RunId, line: &LogLine) -> ApiResult<()> {
    sqlx::query!(
        "WITH run AS (
             UPDATE runs SET log_bytes = log_bytes + octet_length($2::text) WHERE id = $1
             RETURNING company_id, log_bytes
         ), line AS (
             INSERT INTO run_log_lines SELECT company_id, $1, log_bytes, $2 FROM run
         )
         SELECT FROM run,
             pg_notify('foldback', json_build_object('RunLog', json_build_array(company_id, $1, log_bytes))::text)",
        run_id as _,
        as_ndjson(line),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The whole lines that overlap these bytes, each after the offset at which it ends. The caller checks access.
pub(crate) async fn log_lines(
    db: impl PgExecutor<'_>,
    run_id: RunId,
    from: i64,
    to: i64,
) -> ApiResult<Vec<(i64, String)>> {
    let rows = sqlx::query!(
        "SELECT end_offset, line FROM run_log_lines
         WHERE run_id = $1 AND end_offset > $2 AND end_offset <= coalesce(
             (SELECT min(end_offset) FROM run_log_lines WHERE run_id = $1 AND end_offset >= $3), $3
         )
         ORDER BY end_offset",
        run_id as _,
        from,
        to,
    )
    .fetch_all(db)
    .await?;
    Ok(rows
        .into_iter()
        .map(|row| (row.end_offset, row.line))
        .collect())
}

fn log_size(run: &ReadableRun) -> i64 {
    run.content.as_ref().map_or(0, |content| content.log_bytes)
}

pub async fn get_run_log(caller: &Caller, input: GetLog) -> ApiResult<Log> {
    let run = caller.run(RunId::from(input.id)).await?;
    let from = i64::from(input.offset.map_or(0, Offset::get));
    let length = input.limit_bytes.map_or(DEFAULT_BYTES, |bytes| bytes.get());
    let lines = log_lines(caller.pool(), run.id, from, from + i64::from(length)).await?;
    let next_offset = match lines.last() {
        Some(&(end, _)) if end < log_size(&run) => Some(end),
        _ => None,
    };
    Ok(Log {
        run_id: Some(run.id),
        paperclip: Default::default(),
        log_ref: run.id.uuid(),
        content: lines.into_iter().map(|(_, line)| line).collect(),
        next_offset,
    })
}

pub async fn get_run_transcript(
    caller: &Caller,
    input: RecordPath<RunId>,
) -> ApiResult<Transcript> {
    let from_the_start = GetRunOutput {
        id: input.id,
        after_byte: None,
        after_event: None,
    };
    let part = get_run_output(caller, from_the_start).await?;
    Ok(Transcript {
        run_id: part.run_id,
        entries: part.entries,
        truncated: part.truncated,
    })
}

pub async fn get_run_output(caller: &Caller, input: GetRunOutput) -> ApiResult<TranscriptPart> {
    let run = caller.run(input.id).await?;
    let after_byte = i64::from(input.after_byte.map_or(0, Offset::get));
    let after_event = input.after_event.map_or(0, Offset::get);
    let size = log_size(&run);
    let from = (size - TRANSCRIPT_BYTES).max(after_byte);
    let events = records::events(caller, &run, after_event, TRANSCRIPT_EVENTS).await?;
    let last_event = events.last().map_or(after_event, |event| event.seq);
    let lines = log_lines(caller.pool(), run.id, from, size).await?;

    let mut entries = Vec::new();
    for event in events {
        entries.push(TranscriptEntry {
            at: event.created_at,
            stream: LogStream::System,
            text: event.message + "\n",
        });
    }
    for (_, line) in lines {
        let line: LogLine = serde_json::from_str(&line).map_err(ApiError::internal)?;
        entries.push(TranscriptEntry {
            at: line.ts,
            stream: line.stream,
            text: line.chunk,
        });
    }
    entries.sort_by_key(|entry| entry.at);
    Ok(TranscriptPart {
        run_id: run.id,
        entries: joined_by_stream(entries),
        truncated: from > after_byte,
        last_byte: size,
        last_event,
    })
}

/// Joins neighbours that come from the same stream.
fn joined_by_stream(entries: Vec<TranscriptEntry>) -> Vec<TranscriptEntry> {
    let mut joined: Vec<TranscriptEntry> = Vec::new();
    for entry in entries {
        match joined.last_mut() {
            Some(last) if last.stream == entry.stream => last.text += &entry.text,
            _ => joined.push(entry),
        }
    }
    joined
}
