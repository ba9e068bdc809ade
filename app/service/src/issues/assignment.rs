//! Who may be given a task, and by whom.

use foldback_model::{ApiResult, ErrorCode, IssueStatus, Subject};
use uuid::Uuid;

use crate::access::reasons::{self, Terms};
use crate::access::{Change, Member, ReadableIssue};

pub(super) fn require_right_to_assign(member: &Member, assignee: &Subject) -> ApiResult<()> {
    if member.agent().is_some_and(|agent| !agent.can_assign_tasks) && *assignee != member.subject()
    {
        return Err(ErrorCode::Forbidden
            .because("This agent lacks canAssignTasks, so it may assign only itself"));
    }
    Ok(())
}

/// Only a manager's act gives access. Anyone else's assignment of a private task passes on what the assignee has.
pub(super) async fn terms_for(
    change: &mut Change,
    issue: &ReadableIssue,
    assignee: &Subject,
) -> ApiResult<Terms> {
    let member = issue.member();
    let agent_takes_it = member.agent().is_some() && *assignee == member.subject();
    if !issue.visibility.is_private() || (issue.user_is_manager() && !agent_takes_it) {
        return Ok(Terms::default());
    }
    match Terms::held_by(change, assignee, issue.scopes()).await? {
        Some(terms) => Ok(terms),
        None => issue.require_managing_user().map(|()| Terms::default()),
    }
}

pub(super) fn require_at_most_one(user_id: Option<&str>, agent_id: Option<Uuid>) -> ApiResult<()> {
    if user_id.is_some() && agent_id.is_some() {
        let problem =
            "A task has one assignee: set assigneeUserId or assigneeAgentId, and the other to null";
        return Err(ErrorCode::TwoAssignees.because(problem));
    }
    Ok(())
}

pub(super) async fn require_assignable(change: &mut Change, assignee: &Subject) -> ApiResult<()> {
    let field = if assignee.agent_id().is_some() {
        "assigneeAgentId"
    } else {
        "assigneeUserId"
    };
    reasons::require_active(change, assignee, field).await
}

pub(super) fn require_assignee_for(
    status: Option<IssueStatus>,
    assignee: Option<&Subject>,
) -> ApiResult<()> {
    if status == Some(IssueStatus::InProgress) && assignee.is_none() {
        return Err(ErrorCode::AssigneeRequired.because("A task in progress needs an assignee"));
    }
    Ok(())
}
