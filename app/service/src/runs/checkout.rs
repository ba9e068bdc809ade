//! One agent at a time has a task in hand. The lock is a run's, and ends with it.

use foldback_model::{
    ApiError, ApiResult, Checkout, ErrorCode, Issue, IssuePath, IssueStatus, Patch, UpdateIssue,
};
use serde_json::json;

use crate::access::{Change, Lock, ReadableIssue, needs, unfiltered};
use crate::{Caller, issues};

fn conflict(code: ErrorCode, issue: &Issue, problem: &str) -> ApiError {
    let details = json!({
        "issueId": issue.id, "status": issue.status, "assigneeAgentId": issue.assignee_agent_id,
        "checkoutRunId": issue.checkout_run_id, "executionRunId": issue.checkout_run_id,
    });
    ApiError {
        details: Some(Box::new(details)),
        ..code.because(problem)
    }
}

/// The board may always step in.
pub(crate) fn require_not_anothers(issue: &ReadableIssue) -> ApiResult<()> {
    let other_agent = issue
        .member()
        .agent_id()
        .is_some_and(|id| Some(id) != issue.assignee_agent_id);
    if other_agent && issue.checkout_run_id.is_some() {
        return Err(conflict(
            ErrorCode::IssueWriteAssigneeRunLock,
            issue,
            "Another agent's run has this task checked out; comment instead",
        ));
    }
    Ok(())
}

pub async fn checkout_issue(caller: &Caller, input: Checkout) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let run_id = caller.live_run_id();
    match (caller.agent_id(), run_id) {
        (Some(id), _) if id != input.agent_id => {
            return Err(ErrorCode::Forbidden.because("An agent checks out only for itself"));
        }
        (Some(_), None) => {
            let problem = "Checkout needs a run token, or an X-Paperclip-Run-Id that names a running run of this agent for this user";
            return Err(ErrorCode::Unauthenticated.because(problem));
        }
        _ => {}
    }
    require_available(&mut change, &issue, &input).await?;
    let take = UpdateIssue {
        status: Some(IssueStatus::InProgress),
        assignee_agent_id: Patch::Set(input.agent_id),
        ..UpdateIssue::of(issue.id)
    };
    let mut taken = issues::apply_update(&mut change, &issue, &take)
        .await?
        .issue;
    if let Some(run_id) = run_id.filter(|id| issue.checkout_run_id != Some(*id)) {
        // A run ends under the exclusive lock, so one that is running now cannot miss this checkout.
        let locked = sqlx::query!(
            "WITH run AS (
                 UPDATE runs SET working_on_id = CASE WHEN $3 AND NOT EXISTS (
                     SELECT FROM issues WHERE id = working_on_id AND visibility = 'private'
                 ) THEN $1 ELSE coalesce(working_on_id, $1) END
                 WHERE id = $2 AND status = 'running' RETURNING id
             )
             UPDATE issues SET checkout_run_id = run.id FROM run WHERE issues.id = $1",
            issue.id,
            run_id,
            issue.visibility.is_private(),
        );
        if locked.execute(&mut *change.tx).await?.rows_affected() == 0 {
            return Err(ErrorCode::Unauthenticated.because("This run has ended"));
        }
        needs::link_run(&mut change.tx, run_id, issue.id).await?;
        (taken.checkout_run_id, taken.execution_run_id) = (Some(run_id), Some(run_id));
        change.audit("issue.checked_out", issue.id, json!({}));
    }
    change.commit().await?;
    Ok(taken)
}

async fn require_available(
    change: &mut Change,
    issue: &ReadableIssue,
    input: &Checkout,
) -> ApiResult<()> {
    let member = issue.member();
    let theirs = issue.assignee_agent_id == Some(input.agent_id);
    let resumes = theirs && issue.status == IssueStatus::InProgress;
    let problem = if issue
        .checkout_run_id
        .is_some_and(|holder| Some(holder) != member.live_run_id())
    {
        Some("Another run has this task checked out")
    } else if issue.assignee().is_some() && !theirs {
        Some("This task is assigned to someone else")
    } else {
        (!resumes && !input.expected_statuses.contains(&issue.status))
            .then_some("This task's status is not among expectedStatuses")
    };
    if let Some(problem) = problem {
        return Err(conflict(ErrorCode::CheckoutConflict, issue, problem));
    }
    if crate::tree_control::state(&mut *change.tx, issue)
        .await?
        .active_pause_hold
        .is_some()
    {
        return Err(conflict(
            ErrorCode::IssuePaused,
            issue,
            "This task is paused",
        ));
    }
    if issue.checkout_run_id.is_none() && unfiltered::is_blocked(&mut *change.tx, issue.id).await? {
        let readable = sqlx::query_scalar!(
            r#"SELECT id AS "id!" FROM open_blockers JOIN readable_issues($1, $2, $3) ON id = blocker_id WHERE issue_id = $4"#,
            issue.company_id,
            member.user_id(),
            member.agent_id(),
            issue.id,
        );
        let details =
            json!({ "unresolvedBlockerIssueIds": readable.fetch_all(&mut *change.tx).await? });
        return Err(ApiError {
            details: Some(Box::new(details)),
            ..ErrorCode::Blocked.because("This task waits for unfinished blockers")
        });
    }
    Ok(())
}

pub async fn release_issue(caller: &Caller, input: IssuePath) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    require_not_anothers(&issue)?;
    if caller
        .agent_id()
        .is_some_and(|id| issue.assignee().is_some() && issue.assignee_agent_id != Some(id))
    {
        return Err(conflict(
            ErrorCode::CheckoutConflict,
            &issue,
            "An agent releases only its own tasks",
        ));
    }
    let status = Some(IssueStatus::Todo).filter(|_| !issue.status.is_closed());
    let give_up = UpdateIssue {
        status,
        assignee_agent_id: Patch::Clear,
        assignee_user_id: Patch::Clear,
        ..UpdateIssue::of(issue.id)
    };
    let released = issues::apply_update(&mut change, &issue, &give_up)
        .await?
        .issue;
    if change.is_audited() {
        change.audit("issue.released", issue.id, json!({}));
    }
    change.commit().await?;
    Ok(released)
}
