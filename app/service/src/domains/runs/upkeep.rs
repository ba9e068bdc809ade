//! What happens with time: leases run out, authority ends, months end, and timers fire. Every server may do this at
//! once. Whatever is skipped because its company is busy is found again next time.

use foldback_model::runs::{RunErrorCode, RunStatus, WakeReason, WakeSource};
use foldback_model::{AgentId, ApiResult, CompanyId};
use sqlx::PgExecutor;

use super::ending::{self, Ending};
use super::enqueuing::{self, Wake};
use crate::domains::costs;
use crate::kernel::unfiltered::live_runs::{self, OverdueCause, OverdueRun};
use crate::kernel::{BusyCompanies, Lock, PartLock, Service, Transaction, sponsors};

pub async fn keep_up(service: &Service) -> ApiResult<()> {
    sponsors::replace_expired(service).await?;
    costs::update_stale_stops(service).await?;
    let mut busy = BusyCompanies::default();
    for run in live_runs::overdue(&service.pool, None).await? {
        busy.attempt(run.company_id, end_overdue(service, run))
            .await?;
    }
    for timer in timers_due(&service.pool, None).await? {
        busy.attempt(timer.company_id, fire(service, timer)).await?;
    }
    Ok(())
}

async fn end_overdue(service: &Service, run: OverdueRun) -> ApiResult<()> {
    let mut tx = Transaction::for_job(service, run.company_id, Lock::Shared).await?;
    tx.take(PartLock::Run(run.id)).await?;
    ending::end(&mut tx, run.id, &ending_for(run.cause)).await?;
    tx.commit().await
}

fn ending_for(cause: OverdueCause) -> Ending {
    match cause {
        OverdueCause::LeaseEnded => Ending::because(
            RunStatus::Interrupted,
            RunErrorCode::ServerLost,
            "The server that ran it stopped",
        ),
        OverdueCause::AgentStopped => Ending::cancelled(
            RunErrorCode::AgentStopped,
            "Its agent was paused or terminated, or is over budget",
        ),
        OverdueCause::UserLeft => Ending::cancelled(
            RunErrorCode::ResponsibleUserLeft,
            "The person whom it acted for is no longer a member",
        ),
        OverdueCause::TaskDeleted => {
            Ending::cancelled(RunErrorCode::IssueDeleted, "The task was deleted")
        }
        OverdueCause::TaskPaused => {
            Ending::cancelled(RunErrorCode::IssueHeld, "The task was paused")
        }
        OverdueCause::AgentChanged => Ending::cancelled(
            RunErrorCode::AgentChanged,
            "Its agent's steering was changed, so the run starts again once that is trusted",
        ),
        OverdueCause::AccessLost => Ending::cancelled(
            RunErrorCode::AccessLost,
            "Its agent, or the person whom it acted for, can no longer read its work",
        ),
        OverdueCause::ReachChanged => Ending::cancelled(
            RunErrorCode::ReachChanged,
            "Its agent's containment, or who can read its work, has changed, so the run starts again",
        ),
    }
}

struct DueTimer {
    company_id: CompanyId,
    agent_id: AgentId,
    /// Whom it acts for.
    user_id: String,
}

async fn timers_due(db: impl PgExecutor<'_>, only: Option<AgentId>) -> ApiResult<Vec<DueTimer>> {
    let due = sqlx::query_file_as!(DueTimer, "src/domains/runs/timers_due.sql", only as _);
    Ok(due.fetch_all(db).await?)
}

async fn fire(service: &Service, timer: DueTimer) -> ApiResult<()> {
    let mut tx = Transaction::for_job(service, timer.company_id, Lock::Shared).await?;
    tx.take(PartLock::Queue(timer.company_id)).await?;
    // Another server may have fired it meanwhile.
    let mut still_due = timers_due(&mut *tx, Some(timer.agent_id)).await?;
    let Some(timer) = still_due.pop() else {
        return tx.discard().await;
    };
    let mut wake = Wake::new(
        timer.agent_id,
        &timer.user_id,
        None,
        WakeReason::HeartbeatTimer,
    );
    wake.source = WakeSource::Timer;
    enqueuing::enqueue(&mut tx, None, wake).await?;
    tx.commit().await
}
