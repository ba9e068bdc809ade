//! What changed when an approval was resubmitted, in the same form as a change to an agent.

use foldback_model::agents::FieldChange;
use foldback_model::approvals::{Approval, ApprovalRevision};
use foldback_model::{AgentId, ApiResult, Time};
use sqlx::PgPool;

use super::{authority, diff};
use crate::kernel::Member;

/// `replaced` is the revision that the approval's latest resubmission replaced.
pub(crate) async fn resubmitted_changes(
    db: &PgPool,
    member: &Member,
    approval: &Approval,
    replaced: &ApprovalRevision,
) -> ApiResult<Vec<FieldChange>> {
    // A hire's payloads hold only masks, so it takes the agent's history to tell that a secret changed.
    if let Some(agent_id) = approval.hired_agent_id()
        && authority::has_insight(member, agent_id)
        && let Some(changes) = changes_of_hire(db, member, agent_id, replaced.replaced_at).await?
    {
        return Ok(changes);
    }
    diff::detailed_changes(&replaced.payload, &approval.payload).await
}

/// None if the resubmission left the agent as it was.
async fn changes_of_hire(
    db: &PgPool,
    member: &Member,
    agent_id: AgentId,
    resubmitted_at: Time,
) -> ApiResult<Option<Vec<FieldChange>>> {
    let revision = sqlx::query!(
        "SELECT before_snapshot, after_snapshot FROM agent_config_revisions
         WHERE company_id = $1 AND agent_id = $2 AND source = 'resubmit' AND created_at >= $3
         ORDER BY revision_number DESC LIMIT 1",
        member.company_id() as _,
        agent_id as _,
        resubmitted_at,
    )
    .fetch_optional(db)
    .await?;
    let Some(revision) = revision else {
        return Ok(None);
    };
    let changes =
        diff::detailed_changes(&revision.before_snapshot, &revision.after_snapshot).await?;
    Ok(Some(changes))
}
