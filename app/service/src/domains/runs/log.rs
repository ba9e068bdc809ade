//! A run's output.

use std::collections::HashMap;

use foldback_model::runs::{
    GetLog, GetRunOutput, Log, LogLine, LogStream, Step, StepStatus, Transcript, TranscriptEntry,
    TranscriptPart,
};
use foldback_model::{ApiError, ApiResult, Choice, Offset, RecordPath, RunId};
use serde_json::json;
use sqlx::{PgExecutor, PgPool};

use super::plain_text::{PlainText, plain};
use super::records;
use crate::kernel::{Caller, ReadableRun};

const DEFAULT_BYTES: i32 = 256_000;
const TRANSCRIPT_BYTES: i64 = 128 << 10;
const TRANSCRIPT_EVENTS: i32 = 1000;
/// How far back to look for the start of an escape that the next line ends.
pub(super) const ESCAPE_BYTES: i64 = 1 << 10;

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

pub(super) fn log_size(run: &ReadableRun) -> i64 {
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

    let mut entries = Vec::new();
    for event in events {
        entries.push(TranscriptEntry {
            at: event.created_at,
            stream: LogStream::System,
            text: event.message + "\n",
        });
    }
    entries.extend(readable_output(caller.pool(), run.id, from, size).await?);
    entries.sort_by_key(|entry| entry.at);
    Ok(TranscriptPart {
        run_id: run.id,
        entries: joined_by_stream(entries),
        truncated: from > after_byte,
        last_byte: size,
        last_event,
    })
}

/// These bytes of the log as plain text, with steps in words and without terminal escapes.
async fn readable_output(
    db: &PgPool,
    run_id: RunId,
    from: i64,
    to: i64,
) -> ApiResult<Vec<TranscriptEntry>> {
    if from >= to {
        return Ok(Vec::new());
    }
    let mut streams: HashMap<LogStream, PlainText> = HashMap::new();
    let mut entries = Vec::new();
    for (end, line) in log_lines(db, run_id, from - ESCAPE_BYTES, to).await? {
        let line: LogLine = serde_json::from_str(&line).map_err(ApiError::internal)?;
        let text = match line.stream {
            LogStream::Timeline => plain(&step_in_words(&line.chunk)),
            stream => streams.entry(stream).or_default().next(&line.chunk),
        };
        if end > from && !text.is_empty() {
            entries.push(TranscriptEntry {
                at: line.ts,
                stream: line.stream,
                text,
            });
        }
    }
    Ok(entries)
}

/// The model's reasoning is left out.
fn step_in_words(chunk: &str) -> String {
    let mut lines = Vec::new();
    match serde_json::from_str(chunk) {
        Ok(Step::Message { text }) => return text,
        Ok(Step::Plan { entries }) => {
            for entry in entries {
                lines.push(format!("[Plan] {}: {}", entry.status.label(), entry.text));
            }
        }
        Ok(Step::Tool(call)) => {
            lines.extend(call.title.map(|title| format!("[Tool] {title}")));
            for edit in call.edits.into_iter().flatten() {
                lines.push(format!("[Edit] {}", edit.path));
            }
            lines.extend(call.output.map(|output| output.trim_end().to_owned()));
            if call.status == Some(StepStatus::Failed) {
                lines.push("[Failed]".into());
            }
        }
        Ok(Step::Thought { .. }) | Err(_) => {}
    }
    if lines.is_empty() {
        return String::new();
    }
    format!("\n{}\n", lines.join("\n"))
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
