//! What queues a run, and for whom. A wake names only ids; the queue checks access when the run is to start.

use foldback_model::approvals::ApprovalStatus;
use foldback_model::issues::IssueStatus;
use foldback_model::runs::{RunStatus, WakeContext, WakeReason, WakeSource, WakingDecision};
use foldback_model::{
    AgentId, ApiResult, ApprovalId, CommentFacts, CommentId, InteractionId, IssueId, IssueState,
    RunId,
};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::records;
use crate::kernel::{Change, Member, restrictions, unfiltered};

pub(super) struct Wake<'a> {
    pub agent_id: AgentId,
    /// Whom the run will act for.
    pub user_id: &'a str,
    pub issue_id: Option<IssueId>,
    pub source: WakeSource,
    pub trigger_detail: &'a str,
    pub reason: WakeReason,
    pub context: WakeContext,
}

impl<'a> Wake<'a> {
    pub fn new(
        agent_id: AgentId,
        user_id: &'a str,
        issue_id: Option<IssueId>,
        reason: WakeReason,
    ) -> Self {
        Self {
            agent_id,
            user_id,
            issue_id,
            source: WakeSource::Automation,
            trigger_detail: "system",
            reason,
            context: WakeContext::default(),
        }
    }
}

/// Queues a run, or adds to the one that is queued already. `cause` is the member whose request led to it.
pub(super) async fn enqueue(
    db: &mut PgConnection,
    cause: Option<&Member>,
    wake: Wake<'_>,
) -> ApiResult<RunId> {
    let decision = wake.context.decision.as_ref();
    // A long line of blockers is no loop, so it adds no depth. The limit on a chain's length still bounds it.
    let added_depth = match wake.reason {
        WakeReason::IssueBlockersResolved => 0,
        _ => 1,
    };
    let queued = sqlx::query_file!(
        "src/domains/runs/enqueue.sql",
        RunId::random() as _,
        wake.agent_id as _,
        wake.user_id,
        wake.issue_id as _,
        decision.map(|decision| decision.approval_id) as _,
        wake.source,
        wake.trigger_detail,
        wake.reason.to_string(),
        Json(&wake.context) as _,
        cause.and_then(Member::live_run_id) as _,
        cause.and_then(Member::agent_id) as _,
        added_depth,
    )
    .fetch_one(&mut *db)
    .await?;
    if let Some(issue_id) = wake.issue_id {
        restrictions::link_run(db, queued.id, issue_id).await?;
    }
    if let Some(decision) = decision {
        let mut served = Vec::from_iter(decision.issue_ids.iter().map(|id| id.uuid()));
        served.push(decision.approval_id.uuid());
        restrictions::add_to_run(db, queued.id, &served).await?;
    }
    if queued.coalesced_count == 0 {
        records::note_status(db, queued.id, RunStatus::Queued, None).await?;
    }
    Ok(queued.id)
}

/// Passes over an agent that has nothing to start or wants no wakes. While the task is paused, only a decision is
/// queued, and waits, because nothing would tell the agent of it later.
async fn enqueue_if_wanted(change: &mut Change, wake: Wake<'_>) -> ApiResult<()> {
    let wanted = sqlx::query!(
        "SELECT FROM wakeable_agents
         WHERE company_id = $1 AND id = $2 AND heartbeat -> 'wakeOnDemand' IS DISTINCT FROM 'false'
             AND (is_decision($4) OR NOT EXISTS (SELECT FROM held_issues WHERE issue_id = $3 AND mode = 'pause'))",
        change.company_id() as _,
        wake.agent_id as _,
        wake.issue_id as _,
        Json(&wake.context) as _,
    )
    .execute(&mut *change.tx)
    .await?;
    if wanted.rows_affected() > 0 {
        enqueue(&mut change.tx, Some(&change.member), wake).await?;
    }
    Ok(())
}

/// A new task has no `before`.
pub(super) async fn task_saved(
    change: &mut Change,
    issue_id: IssueId,
    before: Option<&IssueState>,
    after: &IssueState,
) -> ApiResult<()> {
    let was_open = before.is_some_and(|before| !before.status.is_closed());
    if was_open && after.status.is_closed() {
        blockers_closed(change, &[issue_id]).await?;
    }
    let Some(agent_id) = after.assignee_agent_id else {
        return Ok(());
    };
    // An agent that takes up an existing task is at work already.
    let is_own_edit = before.is_some() && change.member.agent_id() == Some(agent_id);
    if is_own_edit || !gives_new_work(before, after) {
        return Ok(());
    }
    if unfiltered::is_blocked(&mut *change.tx, issue_id).await? {
        return Ok(());
    }
    let user_id = change.member.user_id().to_owned();
    let mut wake = Wake::new(
        agent_id,
        &user_id,
        Some(issue_id),
        WakeReason::IssueAssigned,
    );
    wake.source = WakeSource::Assignment;
    enqueue_if_wanted(change, wake).await
}

/// Whether the change gives the task's assignee something to do.
fn gives_new_work(before: Option<&IssueState>, after: &IssueState) -> bool {
    let is_new_assignee =
        before.is_none_or(|before| before.assignee_agent_id != after.assignee_agent_id);
    let is_new_status = before.is_none_or(|before| before.status != after.status);
    match after.status {
        IssueStatus::Todo | IssueStatus::InProgress => is_new_assignee || is_new_status,
        IssueStatus::InReview => is_new_assignee,
        _ => false,
    }
}

pub(super) async fn blockers_closed(change: &mut Change, blocker_ids: &[IssueId]) -> ApiResult<()> {
    let waiting = unfiltered::waiting_for(change, blocker_ids).await?;
    tasks_freed(change, &waiting, WakeReason::IssueBlockersResolved).await
}

/// Wakes the agents of those of these tasks that can be worked on, each for whoever assigned its task.
pub(super) async fn tasks_freed(
    change: &mut Change,
    issue_ids: &[IssueId],
    reason: WakeReason,
) -> ApiResult<()> {
    let even_blocked = reason == WakeReason::IssueBlockersResolved;
    let ready = unfiltered::ready_assignments(change, issue_ids, even_blocked).await?;
    for task in ready {
        let wake = Wake::new(
            task.agent_id,
            &task.assigned_by_user_id,
            Some(task.issue_id),
            reason.clone(),
        );
        enqueue_if_wanted(change, wake).await?;
    }
    Ok(())
}

pub(super) async fn commented(
    change: &mut Change,
    issue_id: IssueId,
    comment_id: CommentId,
    facts: &CommentFacts,
) -> ApiResult<()> {
    mentioned(change, issue_id, comment_id, &facts.mentioned_agent_ids).await?;
    let context = WakeContext::of_comment(comment_id);
    if let Some(agent_id) = agent_at_work_on(&facts.issue)
        && !facts.mentioned_agent_ids.contains(&agent_id)
    {
        let reason = if facts.reopened {
            WakeReason::IssueReopenedViaComment
        } else {
            WakeReason::IssueCommented
        };
        tell(change, agent_id, issue_id, reason, &context).await?;
    }
    Ok(())
}

pub(super) async fn mentioned(
    change: &mut Change,
    issue_id: IssueId,
    comment_id: CommentId,
    agent_ids: &[AgentId],
) -> ApiResult<()> {
    let context = WakeContext::of_comment(comment_id);
    for agent_id in agent_ids {
        let reason = WakeReason::IssueCommentMentioned;
        tell(change, *agent_id, issue_id, reason, &context).await?;
    }
    Ok(())
}

pub(super) async fn answered(
    change: &mut Change,
    issue_id: IssueId,
    issue: &IssueState,
    interaction_id: InteractionId,
) -> ApiResult<()> {
    let Some(agent_id) = agent_at_work_on(issue) else {
        return Ok(());
    };
    let context = WakeContext {
        interaction_id: Some(interaction_id),
        ..WakeContext::default()
    };
    let reason = WakeReason::InteractionResolved;
    tell(change, agent_id, issue_id, reason, &context).await
}

fn agent_at_work_on(issue: &IssueState) -> Option<AgentId> {
    if issue.status.is_closed() {
        return None;
    }
    issue.assignee_agent_id
}

/// Wakes an agent for the caller's user, unless it is the caller.
async fn tell(
    change: &mut Change,
    agent_id: AgentId,
    issue_id: IssueId,
    reason: WakeReason,
    context: &WakeContext,
) -> ApiResult<()> {
    if change.member.agent_id() == Some(agent_id) {
        return Ok(());
    }
    let user_id = change.member.user_id().to_owned();
    let mut wake = Wake::new(agent_id, &user_id, Some(issue_id), reason);
    wake.context = context.clone();
    enqueue_if_wanted(change, wake).await
}

/// Tells the requester and the linked tasks' assignees of any outcome, once for each person that they act for.
pub(super) async fn decided(
    change: &mut Change,
    approval_id: ApprovalId,
    status: ApprovalStatus,
) -> ApiResult<()> {
    let concerned_agents = unfiltered::concerned_by(change, approval_id).await?;
    for concerned in concerned_agents {
        if change.member.agent_id() == Some(concerned.agent_id) {
            continue;
        }
        let issue_id = concerned.issue_ids.first().copied();
        let reason = WakeReason::of_decision(status);
        let mut wake = Wake::new(concerned.agent_id, &concerned.user_id, issue_id, reason);
        wake.context.decision = Some(WakingDecision {
            approval_id,
            approval_status: status,
            issue_ids: concerned.issue_ids,
        });
        enqueue_if_wanted(change, wake).await?;
    }
    Ok(())
}
