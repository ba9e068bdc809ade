//! The one way in which a run ends. Its token, its checkouts and its agent's status go with it, and its work goes on
//! if it should.

use std::time::Duration;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_model::{ApiResult, Event, RunId};
use serde_json::Value;

use super::going_on::{self, EndedRun};
use super::{agent_status, rate_limits, records, writes};
use crate::domains::issues;
use crate::kernel::unfiltered::live_runs::{self, OverdueCause};
use crate::kernel::{Actor, Transaction};

/// Whether another try could end differently.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outlook {
    MayPass,
    /// Only once the agent's settings have changed.
    NeedsSettings,
    /// It is for a person to say.
    Final,
}

impl Outlook {
    fn of(code: RunErrorCode) -> Self {
        use RunErrorCode::*;
        match code {
            AdapterFailed | ModelUnreachable | RateLimited | ServerLost | ServerStopped => {
                Self::MayPass
            }
            McpFailed | ModelKeyRefused | ModelNotPriced => Self::NeedsSettings,
            // A run that has used up its time may have cost the most, and would probably do so again.
            _ => Self::Final,
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    pub status: RunStatus,
    pub error: Option<String>,
    pub error_code: Option<RunErrorCode>,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub result: Option<Value>,
    pub outlook: Outlook,
    /// How long a run that is `rate_limited` was asked to wait.
    pub retry_after: Option<Duration>,
}

impl Ending {
    pub fn success() -> Self {
        Self {
            status: RunStatus::Succeeded,
            error: None,
            error_code: None,
            exit_code: None,
            signal: None,
            result: None,
            outlook: Outlook::Final,
            retry_after: None,
        }
    }

    pub fn because(status: RunStatus, code: RunErrorCode, error: impl Into<String>) -> Self {
        Self {
            status,
            error: Some(error.into()),
            error_code: Some(code),
            outlook: Outlook::of(code),
            ..Self::success()
        }
    }

    pub fn with_outlook(self, outlook: Outlook) -> Self {
        Self { outlook, ..self }
    }

    pub fn cancelled(code: RunErrorCode, error: impl Into<String>) -> Self {
        Self::because(RunStatus::Cancelled, code, error)
    }
}

/// Needs `PartLock::Run`, or the company's exclusive lock. Returns false if the run had ended already.
pub(super) async fn end(tx: &mut Transaction, run_id: RunId, ending: &Ending) -> ApiResult<bool> {
    // Every request that ends a run would otherwise hold this large future inline.
    Box::pin(end_and_go_on(tx, run_id, ending)).await
}

async fn end_and_go_on(tx: &mut Transaction, run_id: RunId, ending: &Ending) -> ApiResult<bool> {
    let overdue_for = cause_to_stop(tx, run_id, ending).await?;
    let ending = &rate_limits::settle(tx, run_id, ending).await?;
    // The tasks come first, because their rows are locked before a run's. A run that has ended has none.
    let is_unfinished = ending.status != RunStatus::Succeeded;
    let released = issues::store::status::release_checkouts(tx, run_id, is_unfinished).await?;
    let ended = sqlx::query!(
        "UPDATE runs SET status = $2, error = $3, error_code = $4, exit_code = $5, signal = $6, result = $7,
             finished_at = clock_timestamp(), token_hash = NULL, lease_ends_at = NULL,
             rate_limited_until = coalesce(
                 clock_timestamp() + make_interval(secs => $8), CASE WHEN $9 THEN rate_limited_until END
             )
         WHERE id = $1 AND status IN ('queued', 'running')
         RETURNING company_id, agent_id, responsible_user_id, issue_id, started_at, engine, attempt",
        run_id as _,
        ending.status,
        ending.error,
        ending.error_code.map(<&str>::from),
        ending.exit_code,
        ending.signal,
        ending.result,
        ending.retry_after.map(|wait| wait.as_secs_f64()),
        is_unfinished,
    );
    let Some(run) = ended.fetch_optional(&mut **tx).await? else {
        return Ok(false);
    };
    records::note_status(&mut **tx, run_id, ending.status, ending.error.as_deref()).await?;
    let was_running = run.started_at.is_some();
    let ended = EndedRun {
        id: run_id,
        company_id: run.company_id,
        attempt: run.attempt,
        was_running,
        ending,
        overdue_for,
    };
    // This may lock a queued run's row, which a start locks before the agent's.
    let goes_on = going_on::after(tx, ended).await?;
    if was_running {
        writes::forget(tx, run_id).await?;
        agent_status::run_ended(tx, run.agent_id, ending.status, goes_on).await?;
    }

    let actor = Actor::Agent(run.agent_id, run.responsible_user_id);
    let event = Event::RunEnded {
        id: run_id,
        issue_id: run.issue_id,
        was_running,
    };
    tx.emit(run.company_id, actor.clone(), event);
    for id in released {
        tx.emit(run.company_id, actor.clone(), Event::IssueReleased { id });
    }
    if let (Some(issue_id), Some(_)) = (run.issue_id, run.engine) {
        for event in issues::store::questions::withdraw(tx, issue_id, run_id).await? {
            tx.emit(run.company_id, actor.clone(), event);
        }
    }
    Ok(true)
}

/// Why the server would have stopped a run that has ended by itself.
async fn cause_to_stop(
    tx: &mut Transaction,
    run_id: RunId,
    ending: &Ending,
) -> ApiResult<Option<OverdueCause>> {
    if !matches!(ending.status, RunStatus::Succeeded | RunStatus::Failed) {
        return Ok(None);
    }
    let mut overdue = live_runs::overdue(&mut **tx, Some(run_id)).await?;
    Ok(overdue.pop().map(|run| run.cause))
}
