//! The checks that keep an edit and a run from undoing each other's work.

use foldback_model::issues::{Issue, IssueStatus};
use foldback_model::{ApiError, ApiResult, ErrorCode};
use serde_json::json;

use crate::kernel::unfiltered::undoing;
use crate::kernel::{Caller, Change, ReadableIssue};

/// A refusal whose details say who has the task.
pub(crate) fn checkout_conflict(code: ErrorCode, issue: &Issue, problem: &str) -> ApiError {
    code.because(problem).with_details(json!({
        "issueId": issue.id,
        "status": issue.status,
        "assigneeAgentId": issue.assignee_agent_id,
        "checkoutRunId": issue.checkout_run_id,
        "executionRunId": issue.checkout_run_id,
    }))
}

/// Refuses an agent while another agent's run has the task checked out. People may always step in.
pub(crate) fn require_not_anothers(issue: &ReadableIssue) -> ApiResult<()> {
    let calling_agent_id = issue.member().agent_id();
    let is_other_agent = calling_agent_id.is_some() && calling_agent_id != issue.assignee_agent_id;
    if is_other_agent && issue.checkout_run_id.is_some() {
        return Err(checkout_conflict(
            ErrorCode::IssueWriteAssigneeRunLock,
            issue,
            "Another agent's run has this task checked out; comment instead",
        ));
    }
    Ok(())
}

/// Whether setting this status may stop a run, and so needs the exclusive lock.
pub(super) fn may_stop_runs(caller: &Caller, status: Option<IssueStatus>) -> bool {
    match status {
        Some(IssueStatus::Cancelled) => true,
        // An agent cannot edit a task that another agent has checked out.
        Some(IssueStatus::Done) => caller.agent_id().is_none(),
        _ => false,
    }
}

/// Keeps a run from changing the status of a task that a person closed after the run began. A run that goes on, or
/// whose agent has a key of its own, may not know of the closing.
pub(super) async fn require_no_undoing(
    change: &mut Change,
    before: &ReadableIssue,
    status: IssueStatus,
) -> ApiResult<()> {
    let Some(run_id) = change.member.run_id() else {
        return Ok(());
    };
    let undoes_closing = before.status.is_closed() && status != before.status;
    if undoes_closing && undoing::was_closed_during(&mut *change.tx, before, run_id).await? {
        let problem = "Someone closed this task after this run began; comment instead";
        return Err(ErrorCode::IssueClosed.because(problem));
    }
    Ok(())
}
