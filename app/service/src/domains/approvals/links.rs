//! The links between tasks and approvals. A link is shown only to those who can read both of its ends.

use foldback_model::agents::AgentRole;
use foldback_model::approvals::{
    LinkApproval, LinkedApproval, LinkedIssue, ListApprovalIssues, ListIssueApprovals,
    Relationship, UnlinkApproval,
};
use foldback_model::{ApiResult, Done, ErrorCode, Event, Limit};
use sqlx::PgExecutor;

use crate::kernel::paging::{Age, Window};
use crate::kernel::{Caller, Change, Lock, Member, Page, ReadableApproval, ReadableIssue};

/// Takes the exclusive lock, because the task may come to restrict the runs that have quoted the approval.
pub async fn link_approval(caller: &Caller, input: LinkApproval) -> ApiResult<Vec<LinkedApproval>> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Exclusive).await?;
    let approval = change.approval(input.approval_id).await?;
    require_right_to_link(&change.member, &approval)?;
    link(&mut change, &issue, &approval, input.relationship).await?;

    let largest_page = Window::newest(Some(Limit::clamped(i32::MAX)), None, &None)?;
    let linked = approvals_of(&mut *change.tx, &issue, &largest_page).await?;
    if change.has_logged_event() {
        change.commit().await?;
    } else {
        change.discard().await?;
    }
    Ok(linked.items)
}

pub async fn unlink_approval(caller: &Caller, input: UnlinkApproval) -> ApiResult<Done> {
    let (mut change, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    let approval = change.approval(input.approval_id).await?;
    require_right_to_link(&change.member, &approval)?;
    let removed = sqlx::query!(
        "DELETE FROM issue_approvals WHERE company_id = $1 AND issue_id = $2 AND approval_id = $3",
        issue.company_id as _,
        issue.id as _,
        approval.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if removed.rows_affected() == 0 {
        change.discard().await?;
        return Ok(Done::OK);
    }
    change.emit(Event::ApprovalUnlinked {
        id: issue.id,
        approval_id: approval.id,
    });
    change.commit().await?;
    Ok(Done::OK)
}

fn require_right_to_link(member: &Member, approval: &ReadableApproval) -> ApiResult<()> {
    let Some(agent) = member.agent() else {
        return Ok(());
    };
    if member.requested(approval) || agent.can_create_agents || agent.role == AgentRole::Ceo {
        return Ok(());
    }
    let problem = "An agent without canCreateAgents links only its own requests";
    Err(ErrorCode::Forbidden.because(problem))
}

/// Without a `relationship`, a new link is `context`, and an existing one keeps its own.
pub(super) async fn link(
    change: &mut Change,
    issue: &ReadableIssue,
    approval: &ReadableApproval,
    relationship: Option<Relationship>,
) -> ApiResult<()> {
    let written = sqlx::query_scalar!(
        "INSERT INTO issue_approvals AS link
             (company_id, issue_id, approval_id, relationship, linked_by_agent_id, linked_by_user_id)
         VALUES ($1, $2, $3, coalesce($4::link_relationship, 'context'), $5, $6)
         ON CONFLICT (company_id, issue_id, approval_id) DO UPDATE SET relationship = $4, updated_at = now()
         WHERE link.relationship <> $4 RETURNING relationship",
        issue.company_id as _,
        issue.id as _,
        approval.id as _,
        relationship as _,
        change.member.agent_id() as _,
        change.member.person_id(),
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    if let Some(relationship) = written {
        change.emit(Event::ApprovalLinked {
            id: issue.id,
            approval_id: approval.id,
            relationship,
        });
    }
    // Anyone else's link restricts nothing, or they could hide other people's approvals and then decide them.
    if change.member.requested(approval) {
        restrict(change, issue, approval).await?;
    }
    Ok(())
}

/// From now on, only those who can read the task can read the approval.
pub(super) async fn restrict(
    change: &mut Change,
    issue: &ReadableIssue,
    approval: &ReadableApproval,
) -> ApiResult<()> {
    let added = sqlx::query!(
        "INSERT INTO approval_tasks (company_id, approval_id, issue_id) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
        issue.company_id as _,
        approval.id as _,
        issue.id as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if added.rows_affected() > 0 {
        change.emit(Event::ApprovalRestricted {
            id: approval.id,
            issue_id: issue.id,
        });
    }
    Ok(())
}

pub async fn list_issue_approvals(
    caller: &Caller,
    input: ListIssueApprovals,
) -> ApiResult<Page<LinkedApproval>> {
    let issue = caller.issue(&input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    approvals_of(caller.pool(), &issue, &window).await
}

async fn approvals_of(
    db: impl PgExecutor<'_>,
    issue: &ReadableIssue,
    window: &Window<Age>,
) -> ApiResult<Page<LinkedApproval>> {
    let member = issue.member();
    let links = query_approval_columns!(
        r#"SELECT link.relationship AS "relationship!", link.created_at AS "linked_at!","#,
        "FROM issue_approvals link JOIN readable_approvals($1) a ON a.id = link.approval_id
         WHERE link.company_id = $2 AND link.issue_id = $3 AND (link.created_at, a.id) < ($4, $5)
         ORDER BY link.created_at DESC, a.id DESC LIMIT $6 OFFSET $7",
        member.reader() as _,
        issue.company_id as _,
        issue.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .map(|row| LinkedApproval {
        approval: approval_from_row!(row),
        relationship: row.relationship,
        linked_at: row.linked_at,
    });
    let key = |link: &LinkedApproval| Age::new(link.linked_at, link.approval.id);
    let mut page = window.bounded_page(links.fetch(db), key).await?;
    for link in &mut page.items {
        member.trim_payload(&mut link.approval);
    }
    Ok(page)
}

pub async fn list_approval_issues(
    caller: &Caller,
    input: ListApprovalIssues,
) -> ApiResult<Page<LinkedIssue>> {
    let approval = caller.approval(input.id).await?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let links = query_issue_columns!(
        r#"SELECT link.relationship AS "relationship!", link.created_at AS "linked_at!","#,
        "FROM issue_approvals link JOIN readable_issues($1) i ON i.id = link.issue_id
         WHERE link.company_id = $2 AND link.approval_id = $3 AND (link.created_at, i.id) < ($4, $5)
         ORDER BY link.created_at DESC, i.id DESC LIMIT $6 OFFSET $7",
        approval.member().reader() as _,
        approval.company_id as _,
        approval.id as _,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .map(|row| LinkedIssue {
        issue: issue_from_row!(row),
        relationship: row.relationship,
        linked_at: row.linked_at,
    });
    let key = |link: &LinkedIssue| Age::new(link.linked_at, link.issue.id);
    window.bounded_page(links.fetch(caller.pool()), key).await
}
