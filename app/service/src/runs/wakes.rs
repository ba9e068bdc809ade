//! What queues a run, and for whom. A wake names only ids; the queue checks access when the run is to start.

use std::collections::BTreeSet;

use foldback_model::{ApiResult, Approval, Issue, IssueStatus, RunStatus, WakeSource};
use serde_json::{Value, json};
use sqlx::PgConnection;
use uuid::Uuid;

use super::records;
use crate::access::{Change, Member, needs, unfiltered};
use crate::{cpu, markdown};

pub(crate) const BLOCKERS_RESOLVED: &str = "issue_blockers_resolved";
const MAX_MENTIONED_AGENTS: usize = 20;

pub(crate) struct Wake<'a> {
    pub agent_id: Uuid,
    pub user_id: &'a str,
    pub issue_id: Option<Uuid>,
    pub approval_id: Option<Uuid>,
    pub source: WakeSource,
    pub trigger_detail: &'a str,
    pub reason: &'a str,
    pub context: Value,
}

impl<'a> Wake<'a> {
    pub fn new(agent_id: Uuid, user_id: &'a str, issue_id: Option<Uuid>, reason: &'a str) -> Self {
        let source = WakeSource::Automation;
        Self {
            agent_id,
            user_id,
            issue_id,
            approval_id: None,
            source,
            trigger_detail: "system",
            reason,
            context: json!({}),
        }
    }
}

/// Queues a run, or adds to the one that is queued already. `cause` is whoever's request led to it.
pub(super) async fn enqueue(
    db: &mut PgConnection,
    cause: Option<&Member>,
    wake: Wake<'_>,
) -> ApiResult<Uuid> {
    // An agent that calls with a key continues its latest run, so that it cannot start a new chain at will.
    // A long line of blockers is no loop, so it adds no depth; the chain's length still bounds it.
    let queued = sqlx::query!(
        r#"INSERT INTO runs AS r (id, company_id, agent_id, responsible_user_id, issue_id, working_on_id, approval_id,
               invocation_source, trigger_detail, wake_reason, context, adapter_type, chain_id, chain_depth)
           SELECT $1, a.company_id, a.id, $3, $4, $4, $5, $6, $7, $8, $9, a.adapter_type, coalesce(cause.chain_id, $1),
               coalesce(cause.chain_depth + ($8 <> 'issue_blockers_resolved')::integer, 0)
           FROM agents a LEFT JOIN runs cause ON cause.id = coalesce($10, (
               SELECT id FROM runs WHERE agent_id = $11 AND started_at IS NOT NULL AND created_at > now() - interval '1 hour'
               ORDER BY created_at DESC LIMIT 1
           ))
           WHERE a.id = $2
           ON CONFLICT (agent_id, responsible_user_id, issue_id, approval_id, payload_digest(context)) WHERE status = 'queued' DO UPDATE SET
               context = merged_context(r.context, excluded.context), coalesced_count = r.coalesced_count + 1,
               chain_id = CASE WHEN excluded.chain_depth < r.chain_depth THEN excluded.chain_id ELSE r.chain_id END,
               chain_depth = least(r.chain_depth, excluded.chain_depth)
           RETURNING id, coalesced_count, ARRAY(SELECT jsonb_array_elements_text($9 -> 'issueIds')::uuid) AS "linked!""#,
        Uuid::new_v4(),
        wake.agent_id,
        wake.user_id,
        wake.issue_id,
        wake.approval_id,
        wake.source,
        wake.trigger_detail,
        wake.reason,
        wake.context,
        cause.and_then(Member::live_run_id),
        cause.and_then(Member::agent_id),
    )
    .fetch_one(&mut *db)
    .await?;
    if let Some(issue_id) = wake.issue_id {
        needs::link_run(db, queued.id, issue_id).await?;
    }
    if let Some(approval_id) = wake.approval_id {
        needs::add_to_run(db, queued.id, &[queued.linked, vec![approval_id]].concat()).await?;
    }
    if queued.coalesced_count == 0 {
        records::note_status(db, queued.id, RunStatus::Queued, None).await?;
    }
    Ok(queued.id)
}

/// Passes over an agent that has nothing to start or wants no wakes. While the task is paused, only a decision is
/// queued, and waits, because nothing would tell the agent of it later.
async fn wake(change: &mut Change, wake: Wake<'_>) -> ApiResult<()> {
    let wanted = sqlx::query!(
        "SELECT FROM wakeable_agents WHERE company_id = $1 AND id = $2 AND heartbeat -> 'wakeOnDemand' IS DISTINCT FROM 'false'
             AND (is_decision($4) OR NOT EXISTS (SELECT FROM held_issues WHERE issue_id = $3 AND mode = 'pause'))",
        change.member.company_id(),
        wake.agent_id,
        wake.issue_id,
        wake.context,
    );
    if wanted.execute(&mut *change.tx).await?.rows_affected() > 0 {
        enqueue(&mut change.tx, Some(&change.member), wake).await?;
    }
    Ok(())
}

/// After a task is created or changed, and its blockers are written.
pub(crate) async fn task_changed(
    change: &mut Change,
    before: Option<&Issue>,
    task: &Issue,
) -> ApiResult<()> {
    if task.status.is_closed() && before.is_some_and(|before| !before.status.is_closed()) {
        blockers_closed(change, &[task.id]).await?;
    }
    let Some(agent_id) = task.assignee_agent_id.filter(|_| is_workable(task.status)) else {
        return Ok(());
    };
    let due = match before {
        // An agent that takes up a task that exists is at work already.
        Some(_) if change.member.agent_id() == Some(agent_id) => false,
        Some(before) => {
            before.assignee_agent_id != Some(agent_id)
                || (before.status != task.status && task.status != IssueStatus::InReview)
        }
        None => true,
    };
    if due && !unfiltered::is_blocked(&mut *change.tx, task.id).await? {
        let user_id = change.member.user_id().to_owned();
        wake(
            change,
            Wake {
                source: WakeSource::Assignment,
                ..Wake::new(agent_id, &user_id, Some(task.id), "issue_assigned")
            },
        )
        .await?;
    }
    Ok(())
}

pub(crate) async fn blockers_closed(change: &mut Change, blocker_ids: &[Uuid]) -> ApiResult<()> {
    let freed = unfiltered::waiting_for(change, blocker_ids).await?;
    for_assigners(change, &freed, BLOCKERS_RESOLVED).await
}

fn is_workable(status: IssueStatus) -> bool {
    matches!(
        status,
        IssueStatus::Todo | IssueStatus::InProgress | IssueStatus::InReview
    )
}

/// Wakes the agents of those of these tasks that can be worked on, each for whoever assigned its task.
pub(crate) async fn for_assigners(
    change: &mut Change,
    issue_ids: &[Uuid],
    reason: &str,
) -> ApiResult<()> {
    for (issue_id, agent_id, user_id) in
        unfiltered::ready_assignments(change, issue_ids, reason == BLOCKERS_RESOLVED).await?
    {
        wake(
            change,
            Wake::new(agent_id, &user_id, Some(issue_id), reason),
        )
        .await?;
    }
    Ok(())
}

/// `task` has the status that it was left with.
pub(crate) async fn commented(
    change: &mut Change,
    task: &Issue,
    reopened: bool,
    comment_id: Uuid,
    body: &str,
) -> ApiResult<()> {
    let mentioned = mentioned_agents(body).await?;
    let assignee = task
        .assignee_agent_id
        .filter(|id| !task.status.is_closed() && !mentioned.contains(id));
    let assignee = assignee.map(|id| {
        (
            id,
            if reopened {
                "issue_reopened_via_comment"
            } else {
                "issue_commented"
            },
        )
    });
    let context = json!({ "wakeCommentId": comment_id, "commentId": comment_id, "wakeCommentIds": [comment_id] });
    others(
        change,
        task,
        mentioned
            .into_iter()
            .map(|id| (id, "issue_comment_mentioned"))
            .chain(assignee),
        context,
    )
    .await
}

async fn mentioned_agents(body: &str) -> ApiResult<BTreeSet<Uuid>> {
    const SCHEME: &str = "agent://";
    let mut mentioned = BTreeSet::new();
    if !body.contains(SCHEME) {
        return Ok(mentioned);
    }
    let body = body.to_owned();
    let prose = cpu::run(body.len(), move || markdown::outside_code(&body)).await?;
    for rest in prose.split(SCHEME).skip(1) {
        mentioned.extend(rest.get(..36).and_then(|id| id.parse::<Uuid>().ok()));
        if mentioned.len() == MAX_MENTIONED_AGENTS {
            break;
        }
    }
    Ok(mentioned)
}

pub(crate) async fn answered(
    change: &mut Change,
    task: &Issue,
    interaction_id: Uuid,
) -> ApiResult<()> {
    let assignee = task
        .assignee_agent_id
        .filter(|_| !task.status.is_closed())
        .map(|id| (id, "interaction_resolved"));
    others(
        change,
        task,
        assignee.into_iter(),
        json!({ "interactionId": interaction_id }),
    )
    .await
}

/// Wakes these agents for the caller's user, but never the calling agent.
async fn others(
    change: &mut Change,
    task: &Issue,
    agents: impl Iterator<Item = (Uuid, &str)>,
    context: Value,
) -> ApiResult<()> {
    let user_id = change.member.user_id().to_owned();
    let author = change.member.agent_id();
    for (agent_id, reason) in Vec::from_iter(agents.filter(|(id, _)| Some(*id) != author)) {
        wake(
            change,
            Wake {
                context: context.clone(),
                ..Wake::new(agent_id, &user_id, Some(task.id), reason)
            },
        )
        .await?;
    }
    Ok(())
}

/// Tells the requester and the linked tasks' assignees of any outcome, once for each person that they act for.
pub(crate) async fn decided(
    change: &mut Change,
    approval: &Approval,
    outcome: &str,
) -> ApiResult<()> {
    let reason = format!("approval_{outcome}");
    for (agent_id, user_id, issue_ids) in unfiltered::concerned_by(change, approval).await? {
        let context =
            json!({ "approvalId": approval.id, "approvalStatus": outcome, "issueIds": issue_ids });
        let told = Wake {
            approval_id: Some(approval.id),
            context,
            ..Wake::new(agent_id, &user_id, issue_ids.first().copied(), &reason)
        };
        if change.member.agent_id() != Some(agent_id) {
            wake(change, told).await?;
        }
    }
    Ok(())
}
