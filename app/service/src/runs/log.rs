//! A run's output.

use foldback_model::{
    ApiError, ApiResult, GetLog, Log, LogLine, LogStream, Offset, RecordPath, Transcript,
    TranscriptEntry,
};
use sqlx::{PgExecutor, PgPool};
use uuid::Uuid;

use super::records;
use crate::Caller;
use crate::access::ReadableRun;

const DEFAULT_BYTES: i32 = 256_000;
const TRANSCRIPT_BYTES: i64 = 128 << 10;

pub(super) async fn append(db: &PgPool, run_id: Uuid, line: &LogLine) -> ApiResult<()> {
    sqlx::query!(
        "WITH run AS (UPDATE runs SET log_bytes = log_bytes + octet_length($2::text) WHERE id = $1 RETURNING company_id, log_bytes), line AS (
             INSERT INTO run_log_lines SELECT company_id, $1, log_bytes, $2 FROM run
         )
         SELECT FROM run, pg_notify('foldback', json_build_object('RunLog', json_build_array(company_id, $1, log_bytes))::text)",
        run_id,
        format!("{}\n", serde_json::json!(line)),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The whole lines that overlap these bytes, with the offset at which each ends.
pub(crate) async fn log_lines(
    db: impl PgExecutor<'_>,
    run_id: Uuid,
    from: i64,
    to: i64,
) -> ApiResult<Vec<(i64, String)>> {
    let lines = sqlx::query!(
        "SELECT end_offset, line FROM run_log_lines WHERE run_id = $1 AND end_offset > $2
             AND end_offset <= coalesce((SELECT min(end_offset) FROM run_log_lines WHERE run_id = $1 AND end_offset >= $3), $3)
         ORDER BY end_offset",
        run_id,
        from,
        to,
    );
    Ok(lines
        .map(|row| (row.end_offset, row.line))
        .fetch_all(db)
        .await?)
}

fn size(run: &ReadableRun) -> i64 {
    run.content.as_ref().map_or(0, |content| content.log_bytes)
}

pub async fn get_run_log(caller: &Caller, input: GetLog) -> ApiResult<Log> {
    let run = caller.run(input.id).await?;
    let from = i64::from(input.offset.map_or(0, Offset::get));
    let lines = log_lines(
        caller.pool(),
        run.id,
        from,
        from + i64::from(input.limit_bytes.map_or(DEFAULT_BYTES, |bytes| bytes.get())),
    )
    .await?;
    Ok(Log {
        run_id: Some(run.id),
        store: "database".into(),
        log_ref: run.id,
        next_offset: lines
            .last()
            .map(|(end, _)| *end)
            .filter(|end| *end < size(&run)),
        content: lines.into_iter().map(|(_, line)| line).collect(),
    })
}

pub async fn get_run_transcript(caller: &Caller, input: RecordPath) -> ApiResult<Transcript> {
    let run = caller.run(input.id).await?;
    let from = (size(&run) - TRANSCRIPT_BYTES).max(0);
    let events = records::events(caller, &run, 0, 1000).await?.into_iter();
    let mut parts: Vec<_> = events
        .map(|event| TranscriptEntry {
            at: event.created_at,
            stream: LogStream::System,
            text: event.message + "\n",
        })
        .collect();
    for (_, line) in log_lines(caller.pool(), run.id, from, size(&run)).await? {
        let LogLine {
            ts, stream, chunk, ..
        } = serde_json::from_str(&line).map_err(ApiError::internal)?;
        parts.push(TranscriptEntry {
            at: ts,
            stream,
            text: chunk,
        });
    }
    parts.sort_by_key(|part| part.at);
    parts.dedup_by(|next, entry| {
        (next.stream == entry.stream)
            .then(|| entry.text += &next.text)
            .is_some()
    });
    Ok(Transcript {
        run_id: run.id,
        entries: parts,
        truncated: from > 0,
    })
}
