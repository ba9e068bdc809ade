//! Removes old logs, and all that the runs of purged tasks recorded.

use chrono::Utc;
use foldback_model::runs::{LogLine, LogStream, RunErrorCode};
use foldback_model::{ApiResult, IssueId, RunId};
use sqlx::{PgConnection, PgPool};

use super::ending::{self, Ending};
use super::log;
use crate::kernel::{Service, Transaction};

const LINES_PER_BATCH: i64 = 1000;
const RUNS_PER_BATCH: i64 = 100;

/// Removes the logs, and the stored responses, of runs that ended more than `days` ago. Each batch commits by
/// itself, so the work may be interrupted anywhere.
pub async fn expire_run_logs(service: &Service, days: u16) -> ApiResult<()> {
    let db = &service.pool;
    loop {
        let runs = sqlx::query_scalar!(
            "SELECT id FROM runs WHERE finished_at < now() - make_interval(days => $1) AND log_removed_at IS NULL
             ORDER BY finished_at LIMIT $2",
            i32::from(days),
            RUNS_PER_BATCH,
        ).fetch_all(db).await?;
        if runs.is_empty() {
            return Ok(());
        }
        leave_notice(db, &runs, days).await?;
        delete_other_lines(db, &runs).await?;
        // Another server may be in the middle of the same runs, so this looks for lines once more.
        sqlx::query!(
            "WITH responses AS (DELETE FROM assets WHERE run_id = ANY ($1))
             UPDATE runs SET log_removed_at = now() WHERE id = ANY ($1)
                 AND NOT EXISTS (SELECT FROM run_log_lines WHERE run_id = runs.id AND end_offset < runs.log_bytes)",
            &runs as _,
        ).execute(db).await?;
    }
}

/// The notice takes the place of the last line, so a reader finds it from any offset.
async fn leave_notice(db: &PgPool, runs: &[RunId], days: u16) -> ApiResult<()> {
    let unit = if days == 1 { "day" } else { "days" };
    let notice = LogLine {
        ts: Utc::now(),
        stream: LogStream::System,
        chunk: format!("This log was removed, because the server keeps logs for {days} {unit}.\n"),
        seq: 1,
    };
    sqlx::query!(
        "UPDATE run_log_lines SET line = $2 FROM runs
         WHERE runs.id = ANY ($1) AND run_id = runs.id AND end_offset = runs.log_bytes",
        runs as _,
        log::as_ndjson(&notice),
    )
    .execute(db)
    .await?;
    Ok(())
}

async fn delete_other_lines(db: &PgPool, runs: &[RunId]) -> ApiResult<()> {
    loop {
        let deleted = sqlx::query!(
            "DELETE FROM run_log_lines WHERE ctid = ANY (ARRAY(
                 SELECT line.ctid FROM runs JOIN run_log_lines line ON run_id = runs.id AND end_offset < runs.log_bytes
                 WHERE runs.id = ANY ($1) LIMIT $2
             ))",
            runs as _,
            LINES_PER_BATCH,
        ).execute(db).await?;
        if deleted.rows_affected() == 0 {
            return Ok(());
        }
    }
}

/// Ends the runs that worked on these purged tasks, and erases their text. `tx` must hold the exclusive lock.
pub(crate) async fn erase_runs_of(tx: &mut Transaction, issue_ids: &[IssueId]) -> ApiResult<()> {
    let runs = sqlx::query!(
        r#"SELECT id, finished_at IS NULL AS "is_unfinished!" FROM runs WHERE id IN (
               SELECT id FROM runs WHERE issue_id = ANY ($1)
               UNION SELECT holder_id FROM run_tasks WHERE issue_id = ANY ($1)
           )"#,
        issue_ids as _,
    )
    .fetch_all(&mut **tx)
    .await?;
    let cancelled = Ending::cancelled(RunErrorCode::IssueDeleted, "The task was deleted");
    for run in &runs {
        if run.is_unfinished {
            ending::end(tx, run.id, &cancelled).await?;
        }
    }

    let run_ids = Vec::from_iter(runs.iter().map(|run| run.id));
    sqlx::query!(
        "INSERT INTO runs_to_erase SELECT id FROM runs r WHERE id = ANY ($1) AND may_still_write(r)
         ON CONFLICT DO NOTHING",
        &run_ids as _,
    )
    .execute(&mut **tx)
    .await?;
    erase(tx, &run_ids).await
}

/// Erases what the runs of purged tasks wrote after the purge, while they were being stopped.
pub async fn erase_ended_runs(service: &Service) -> ApiResult<()> {
    let mut tx = service.pool.begin().await?;
    let run_ids = sqlx::query_scalar!(
        r#"WITH settled AS (
               DELETE FROM runs_to_erase USING runs r WHERE r.id = run_id AND NOT may_still_write(r)
           )
           SELECT run_id AS "id: RunId" FROM runs_to_erase"#
    )
    .fetch_all(&mut *tx)
    .await?;
    erase(&mut tx, &run_ids).await?;
    Ok(tx.commit().await?)
}

async fn erase(db: &mut PgConnection, run_ids: &[RunId]) -> ApiResult<()> {
    sqlx::query_file!("src/domains/runs/erase.sql", run_ids as _)
        .execute(db)
        .await?;
    Ok(())
}
