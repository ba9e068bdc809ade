//! The one way into the queue. A wake names only ids; the queue checks access when the run is to start.

use std::time::Duration;

use foldback_model::runs::{RunStatus, WakeContext, WakeReason, WakeSource};
use foldback_model::{AgentId, ApiResult, IssueId, RunId};
use sqlx::PgConnection;
use sqlx::types::Json;

use super::{kept, records};
use crate::kernel::unfiltered::kept_wakes::Obstacle;
use crate::kernel::{Change, Member, restrictions};

pub(super) struct Wake<'a> {
    pub agent_id: AgentId,
    /// Whom the run will act for.
    pub user_id: &'a str,
    pub issue_id: Option<IssueId>,
    pub source: WakeSource,
    pub trigger_detail: &'a str,
    pub reason: WakeReason,
    pub context: WakeContext,
    /// The run whose wake this one repeats.
    pub earlier_run_id: Option<RunId>,
    pub attempt: i32,
    pub delay: Option<Duration>,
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
            earlier_run_id: None,
            attempt: 0,
            delay: None,
        }
    }

    /// Only depth that can mean a loop counts. The limit on a chain's length still bounds the rest.
    fn added_depth(&self) -> i32 {
        match self.reason {
            WakeReason::IssueBlockersResolved => 0,
            // The work comes back to the agent that handed it out.
            WakeReason::IssueChildrenCompleted => -1,
            _ => 1,
        }
    }
}

/// Queues a run, or adds to the one that is queued already. `cause` is the member whose request led to it. Without
/// one, the run stays in the chain of the run that it repeats, or repeating would be a way past the wake limit.
pub(super) async fn enqueue(
    db: &mut PgConnection,
    cause: Option<&Member>,
    wake: Wake<'_>,
) -> ApiResult<RunId> {
    let new_id = RunId::random();
    let decision = wake.context.decision.as_ref();
    let (causing_run_id, added_depth) = match cause {
        Some(member) => (member.live_run_id(), wake.added_depth()),
        None => (wake.earlier_run_id, 0),
    };
    let is_by_person = cause.is_some_and(|member| member.agent_id().is_none());
    let queued = sqlx::query_file!(
        "src/domains/runs/enqueue.sql",
        new_id as _,
        wake.agent_id as _,
        wake.user_id,
        wake.issue_id as _,
        decision.map(|decision| decision.approval_id) as _,
        wake.source,
        wake.trigger_detail,
        wake.reason.to_string(),
        Json(&wake.context) as _,
        causing_run_id as _,
        cause.and_then(Member::agent_id) as _,
        added_depth,
        wake.earlier_run_id as _,
        wake.attempt,
        wake.delay.map(|delay| delay.as_secs_f64()),
        is_by_person,
    )
    .fetch_one(&mut *db)
    .await?;
    let id = queued.id;
    if let Some(issue_id) = wake.issue_id {
        restrictions::link_run(db, id, issue_id).await?;
    }
    restrict_to_context(db, id, &wake.context).await?;
    if id == new_id {
        records::note_status(db, id, RunStatus::Queued, None).await?;
    } else if queued.was_waiting {
        records::note_joined(db, id).await?;
    }
    Ok(id)
}

/// A run is as private as the work that its wake names.
pub(super) async fn restrict_to_context(
    db: &mut PgConnection,
    run_id: RunId,
    context: &WakeContext,
) -> ApiResult<()> {
    let mut served = Vec::from_iter(context.private_subtask_id.map(IssueId::uuid));
    if let Some(decision) = &context.decision {
        served.extend(decision.issue_ids.iter().map(|id| id.uuid()));
        served.push(decision.approval_id.uuid());
    }
    if served.is_empty() {
        return Ok(());
    }
    restrictions::add_to_run(db, run_id, &served).await
}

/// Keeps the wake for later if its agent takes none now, or its task is paused. A decision or an answer waits for a
/// paused task in the queue, where people see it.
pub(super) async fn enqueue_or_keep(change: &mut Change, wake: Wake<'_>) -> ApiResult<()> {
    let state = sqlx::query!(
        r#"SELECT EXISTS (
                   SELECT FROM wakeable_agents WHERE id = $2 AND heartbeat -> 'wakeOnDemand' IS DISTINCT FROM 'false'
               ) AS "takes_wakes!",
               NOT is_decision($4)
                   AND EXISTS (SELECT FROM held_issues WHERE issue_id = $3 AND mode = 'pause') AS "is_held!"
           FROM agents WHERE company_id = $1 AND id = $2 AND status <> 'terminated'"#,
        change.company_id() as _,
        wake.agent_id as _,
        wake.issue_id as _,
        Json(&wake.context) as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    let Some(state) = state else {
        return Ok(());
    };
    if !state.takes_wakes {
        return kept::keep(&mut change.tx, &wake, Obstacle::NotWakeable).await;
    }
    if state.is_held {
        return kept::keep(&mut change.tx, &wake, Obstacle::Hold).await;
    }
    enqueue(&mut change.tx, Some(&change.member), wake).await?;
    Ok(())
}
