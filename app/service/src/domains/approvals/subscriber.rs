//! Cancels the requests that other domains' events have made pointless.

use foldback_model::agents::AgentStatus;
use foldback_model::approvals::ApprovalStatus::Cancelled;
use foldback_model::{AgentId, ApiResult, Event, IssueId};

use super::write_status;
use crate::domains::agents;
use crate::kernel::{Change, Context};

pub(crate) async fn on_events(context: &mut Context<'_>, events: &[Event]) -> ApiResult<()> {
    for event in events {
        match event {
            Event::IssueDeleting { private_ids, .. } if !private_ids.is_empty() => {
                cancel_those_about(context.change()?, private_ids).await?;
            }
            Event::AgentStatusChanged {
                id,
                status: AgentStatus::Terminated,
            } => {
                cancel_hire(context.change()?, *id).await?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Nobody could weigh these requests without the private task that they are about.
async fn cancel_those_about(change: &mut Change, issue_ids: &[IssueId]) -> ApiResult<()> {
    let undecided = sqlx::query!(
        "SELECT id, hired_agent_id FROM approvals
         WHERE id IN (SELECT approval_id FROM approval_tasks WHERE issue_id = ANY ($1))
             AND status IN ('pending', 'revision_requested')",
        issue_ids as _,
    )
    .fetch_all(&mut *change.tx)
    .await?;
    for approval in undecided {
        write_status(
            change,
            approval.id,
            Cancelled,
            Some("Its task was deleted."),
        )
        .await?;
        if let Some(agent_id) = approval.hired_agent_id {
            agents::dismiss_hire(change, agent_id).await?;
        }
    }
    Ok(())
}

async fn cancel_hire(change: &mut Change, agent_id: AgentId) -> ApiResult<()> {
    let undecided = sqlx::query_scalar!(
        "SELECT id FROM approvals WHERE hired_agent_id = $1 AND status IN ('pending', 'revision_requested')",
        agent_id as _,
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    if let Some(id) = undecided {
        write_status(change, id, Cancelled, Some("The agent was terminated.")).await?;
    }
    Ok(())
}
