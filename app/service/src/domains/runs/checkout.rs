//! One agent at a time has a task in hand. The checkout belongs to a run, and ends with it.

use foldback_model::issues::{Issue, IssuePath, IssueStatus, UpdateIssue};
use foldback_model::runs::Checkout;
use foldback_model::{AgentId, ApiError, ApiResult, ErrorCode, Event, IssueId, Patch, RunId};
use serde_json::json;

use crate::domains::holds;
use crate::domains::issues::{self, checkout_conflict};
use crate::kernel::{Caller, Change, Lock, ReadableIssue, restrictions, unfiltered};

pub async fn checkout_issue(caller: &Caller, input: Checkout) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    require_right_to_check_out(caller, input.agent_id)?;
    require_available(&issue, &input)?;
    require_not_paused(&mut change, &issue).await?;
    if issue.checkout_run_id.is_none() {
        require_not_blocked(&mut change, issue.id).await?;
    }

    let take = UpdateIssue {
        status: Some(IssueStatus::InProgress),
        assignee_agent_id: Patch::Set(input.agent_id),
        ..UpdateIssue::of(issue.id)
    };
    let mut taken = issues::apply_update(&mut change, &issue, &take)
        .await?
        .issue;
    if let Some(run_id) = caller.live_run_id()
        && issue.checkout_run_id != Some(run_id)
    {
        give_to_run(&mut change, &issue, run_id).await?;
        taken.checkout_run_id = Some(run_id);
        taken.execution_run_id = Some(run_id);
    }
    if change.has_logged_event() {
        change.commit().await?;
    } else {
        change.discard().await?;
    }
    Ok(taken)
}

/// A run's end waits for the run's changes, so it cannot miss this checkout.
async fn give_to_run(change: &mut Change, issue: &Issue, run_id: RunId) -> ApiResult<()> {
    let is_private = issue.visibility.is_private();
    let is_running =
        unfiltered::live_runs::take_up(&mut change.tx, run_id, issue.id, is_private).await?;
    if !is_running {
        return Err(ErrorCode::Unauthenticated.because("This run has ended"));
    }
    issues::store::checkout::check_out(&mut change.tx, issue.id, run_id).await?;
    restrictions::link_run(&mut change.tx, run_id, issue.id).await?;
    change.emit(Event::IssueCheckedOut { id: issue.id });
    Ok(())
}

/// A person may check a task out for any agent. An agent does so for itself, and during a run.
fn require_right_to_check_out(caller: &Caller, for_agent_id: AgentId) -> ApiResult<()> {
    let Some(agent_id) = caller.agent_id() else {
        return Ok(());
    };
    if agent_id != for_agent_id {
        return Err(ErrorCode::Forbidden.because("An agent checks out only for itself"));
    }
    if caller.live_run_id().is_none() {
        let problem = "Checkout needs a run token, or an X-Paperclip-Run-Id that names a running run of this agent \
                       for this user";
        return Err(ErrorCode::Unauthenticated.because(problem));
    }
    Ok(())
}

fn require_available(issue: &ReadableIssue, input: &Checkout) -> ApiResult<()> {
    let own_run_id = issue.member().live_run_id();
    let is_held_by_another = issue.checkout_run_id.is_some() && issue.checkout_run_id != own_run_id;
    let is_theirs = issue.assignee_agent_id == Some(input.agent_id);
    let is_resumed = is_theirs && issue.status == IssueStatus::InProgress;
    let problem = if is_held_by_another {
        "Another run has this task checked out"
    } else if issue.assignee().is_some() && !is_theirs {
        "This task is assigned to someone else"
    } else if !is_resumed && !input.expected_statuses.contains(&issue.status) {
        "This task's status is not among expectedStatuses"
    } else {
        return Ok(());
    };
    Err(checkout_conflict(
        ErrorCode::CheckoutConflict,
        issue,
        problem,
    ))
}

async fn require_not_paused(change: &mut Change, issue: &ReadableIssue) -> ApiResult<()> {
    let state = holds::state(&mut *change.tx, issue).await?;
    if state.active_pause_hold.is_some() {
        return Err(checkout_conflict(
            ErrorCode::IssuePaused,
            issue,
            "This task is paused",
        ));
    }
    Ok(())
}

/// A hidden blocker counts too, but the error names only those that the caller can read.
async fn require_not_blocked(change: &mut Change, issue_id: IssueId) -> ApiResult<()> {
    if !unfiltered::is_blocked(&mut *change.tx, issue_id).await? {
        return Ok(());
    }
    let readable = sqlx::query_scalar!(
        r#"SELECT id AS "id!: IssueId" FROM open_blockers JOIN readable_issues($1) ON id = blocker_id
           WHERE issue_id = $2"#,
        change.member.reader() as _,
        issue_id as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    let details = json!({ "unresolvedBlockerIssueIds": readable });
    Err(ApiError {
        details: Some(Box::new(details)),
        ..ErrorCode::Blocked.because("This task waits for unfinished blockers")
    })
}

pub async fn release_issue(caller: &Caller, input: IssuePath) -> ApiResult<Issue> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    issues::require_not_anothers(&issue)?;
    let is_anothers = issue.assignee().is_some() && issue.assignee_agent_id != caller.agent_id();
    if caller.agent_id().is_some() && is_anothers {
        let problem = "An agent releases only its own tasks";
        return Err(checkout_conflict(
            ErrorCode::CheckoutConflict,
            &issue,
            problem,
        ));
    }

    let mut give_up = UpdateIssue::of(issue.id);
    give_up.assignee_agent_id = Patch::Clear;
    give_up.assignee_user_id = Patch::Clear;
    if !issue.status.is_closed() {
        give_up.status = Some(IssueStatus::Todo);
    }
    let released = issues::apply_update(&mut change, &issue, &give_up)
        .await?
        .issue;
    if change.has_logged_event() {
        change.emit(Event::IssueReleased { id: issue.id });
        change.commit().await?;
    } else {
        change.discard().await?;
    }
    Ok(released)
}
