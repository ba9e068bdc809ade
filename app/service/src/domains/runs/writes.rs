//! Notes which runs have written something, because one that has not is followed up.

use foldback_model::{ApiResult, Event, RunId};
use sqlx::PgConnection;

use crate::kernel::{Context, Member};

pub(super) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    let Some(run_id) = context.member().and_then(Member::live_run_id) else {
        return Ok(());
    };
    if !events.iter().any(is_work) {
        return Ok(());
    }
    sqlx::query!(
        "INSERT INTO run_writes (company_id, run_id) SELECT company_id, id FROM runs
         WHERE id = $1 AND status = 'running' AND NOT EXISTS (SELECT FROM run_writes WHERE run_id = $1)",
        run_id as _,
    )
    .execute(&mut **context.tx())
    .await?;
    Ok(())
}

fn is_work(event: &Event) -> bool {
    let is_bookkeeping = matches!(
        event,
        Event::CostReported { .. } | Event::RunFinished { .. }
    );
    event.action().is_some() && !is_bookkeeping
}

/// For a run that has ended.
pub(super) async fn forget(db: &mut PgConnection, run_id: RunId) -> ApiResult<()> {
    sqlx::query!("DELETE FROM run_writes WHERE run_id = $1", run_id as _)
        .execute(db)
        .await?;
    Ok(())
}
