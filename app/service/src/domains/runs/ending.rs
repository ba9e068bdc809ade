//! The one way in which a run ends. Its token, its checkouts and its agent's status go with it.

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_model::{ApiResult, Event, RunId};
use serde_json::Value;

use super::{agent_status, records};
use crate::domains::issues;
use crate::kernel::{Actor, Transaction};

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ending {
    pub status: RunStatus,
    pub error: Option<String>,
    pub error_code: Option<RunErrorCode>,
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub result: Option<Value>,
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
        }
    }

    pub fn because(status: RunStatus, code: RunErrorCode, error: impl Into<String>) -> Self {
        Self {
            status,
            error: Some(error.into()),
            error_code: Some(code),
            ..Self::success()
        }
    }

    pub fn cancelled(code: RunErrorCode, error: impl Into<String>) -> Self {
        Self::because(RunStatus::Cancelled, code, error)
    }
}

/// Needs `PartLock::Run`, or the company's exclusive lock. Returns false if the run had ended already.
pub(super) async fn end(tx: &mut Transaction, run_id: RunId, ending: &Ending) -> ApiResult<bool> {
    // The tasks come first, because their rows are locked before a run's. A run that has ended has none.
    let is_unfinished = ending.status != RunStatus::Succeeded;
    let released = issues::store::status::release_checkouts(tx, run_id, is_unfinished).await?;
    let ended = sqlx::query!(
        "UPDATE runs SET status = $2, error = $3, error_code = $4, exit_code = $5, signal = $6, result = $7,
             finished_at = clock_timestamp(), token_hash = NULL, lease_ends_at = NULL
         WHERE id = $1 AND status IN ('queued', 'running')
         RETURNING company_id, agent_id, responsible_user_id, issue_id, started_at, engine",
        run_id as _,
        ending.status,
        ending.error,
        ending.error_code.map(<&str>::from),
        ending.exit_code,
        ending.signal,
        ending.result,
    );
    let Some(run) = ended.fetch_optional(&mut **tx).await? else {
        return Ok(false);
    };
    records::note_status(&mut **tx, run_id, ending.status, ending.error.as_deref()).await?;
    let was_running = run.started_at.is_some();
    if was_running {
        agent_status::run_ended(tx, run.agent_id, ending.status).await?;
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
