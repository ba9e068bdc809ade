//! Stops the work on a task that someone closes. It happens in their transaction, so that no run can reopen the task.
//! That transaction holds the company's exclusive lock, because it may end any number of runs.

use foldback_model::issues::IssueStatus;
use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_model::{ApiResult, IssueId, IssueState, RunId};

use super::ending::{self, Ending};
use super::kept;
use crate::kernel::{Change, unfiltered};

const CANCELLED: &str = "The task was cancelled";

/// A cancellation stops every run on the task. Marking it done stops only the run that was still working on it.
pub(super) async fn status_changed(
    change: &mut Change,
    issue_id: IssueId,
    before: &IssueState,
    status: IssueStatus,
) -> ApiResult<()> {
    let is_cancelled = status == IssueStatus::Cancelled && before.status != IssueStatus::Cancelled;
    let is_overtaken = status == IssueStatus::Done && before.status == IssueStatus::InProgress;
    let is_by_person = change.member.agent_id().is_none();
    let (issue_ids, why) = if is_cancelled {
        (vec![issue_id], CANCELLED)
    } else if is_overtaken && is_by_person {
        (Vec::new(), "Someone else marked the task as done")
    } else {
        return Ok(());
    };
    let runs = runs_to_stop(change, &issue_ids, before.checkout_run_id.as_slice()).await?;
    for run in runs {
        let code = match run.status {
            RunStatus::Queued => RunErrorCode::WakeObsolete,
            _ => RunErrorCode::IssueClosed,
        };
        ending::end(&mut change.tx, run.id, &Ending::cancelled(code, why)).await?;
    }
    Ok(())
}

/// A retry or a follow-up is dropped when its task is closed or taken from its agent, unless another wake has joined it.
/// The shared lock is enough for that: a run cannot start while its task's row is locked.
pub(super) async fn drop_retries(
    change: &mut Change,
    issue_id: IssueId,
    before: &IssueState,
    after: &IssueState,
) -> ApiResult<()> {
    let is_closed = after.status.is_closed() && !before.status.is_closed();
    let is_taken_away =
        before.assignee_agent_id.is_some() && before.assignee_agent_id != after.assignee_agent_id;
    if !is_closed && !is_taken_away {
        return Ok(());
    }
    let waiting = sqlx::query_scalar!(
        "SELECT id FROM runs WHERE issue_id = $1 AND status = 'queued' AND ($2 OR agent_id = $3)
             AND retry_of_run_id IS NOT NULL AND coalesced_count = 0",
        issue_id as _,
        is_closed,
        before.assignee_agent_id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let why = "The task was closed or reassigned before the run could start";
    let ending = Ending::cancelled(RunErrorCode::WakeObsolete, why);
    for run_id in waiting {
        ending::end(&mut change.tx, run_id, &ending).await?;
    }
    if is_closed {
        kept::task_closed(&mut change.tx, issue_id).await?;
    }
    Ok(())
}

pub(super) async fn cancelled_by_hold(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<()> {
    let holders = unfiltered::live_runs::holding(&mut change.tx, issue_ids).await?;
    let runs = runs_to_stop(change, issue_ids, &holders).await?;
    let ending = Ending::cancelled(RunErrorCode::IssueHeld, CANCELLED);
    for run in runs {
        ending::end(&mut change.tx, run.id, &ending).await?;
    }
    Ok(())
}

struct LiveRun {
    id: RunId,
    status: RunStatus,
}

/// The live runs on these tasks or with these ids. An agent that closes a task does not cut itself off.
async fn runs_to_stop(
    change: &mut Change,
    issue_ids: &[IssueId],
    run_ids: &[RunId],
) -> ApiResult<Vec<LiveRun>> {
    let live = sqlx::query_as!(
        LiveRun,
        "SELECT id, status FROM runs WHERE (issue_id = ANY ($1) OR id = ANY ($2))
             AND (status = 'queued' OR (status = 'running' AND agent_id IS DISTINCT FROM $3))",
        issue_ids as _,
        run_ids as _,
        change.member.agent_id() as _,
    );
    Ok(live.fetch_all(&mut *change.tx).await?)
}
