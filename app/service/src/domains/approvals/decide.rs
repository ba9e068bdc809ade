//! An approval's way from pending to settled. A hired agent's status moves with it, in the same transaction.

use foldback_model::approvals::ApprovalStatus::{
    self, Approved, Cancelled, Pending, Rejected, RevisionRequested,
};
use foldback_model::approvals::{Approval, Decision, ResubmitApproval};
use foldback_model::{ApiResult, Choice, ErrorCode, Event, JsonObject, Note};

use super::{budget_requests, hiring, payloads, status};
use crate::domains::agents;
use crate::kernel::{Caller, Change, Lock, Permission, ReadableApproval, restrictions};

pub async fn approve(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    decide(caller, input, Approved).await
}

pub async fn reject(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    decide(caller, input, Rejected).await
}

pub async fn request_revision(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    decide(caller, input, RevisionRequested).await
}

async fn decide(caller: &Caller, input: Decision, outcome: ApprovalStatus) -> ApiResult<Approval> {
    let (mut change, approval) = caller
        .change_approval(input.id, Lock::Exclusive, Permission::Board)
        .await?;
    budget_requests::require_right_to_decide(&mut change, approval.id).await?;
    settle(change, approval, outcome, &input).await
}

pub async fn withdraw_approval(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    let (change, approval) = caller
        .change_approval(input.id, Lock::Exclusive, Permission::Writer)
        .await?;
    require_requester(&approval)?;
    settle(change, approval, Cancelled, &input).await
}

pub(super) fn require_requester(approval: &ReadableApproval) -> ApiResult<()> {
    let member = approval.member();
    let is_responsible = member.agent().is_none()
        && approval.responsible_user_id.as_deref() == Some(member.user_id());
    if member.requested(approval) || is_responsible {
        return Ok(());
    }
    let problem =
        "Only its requester, or the person they acted for, withdraws or rewrites a request";
    Err(ErrorCode::Forbidden.because(problem))
}

/// Repeating an approval's outcome changes nothing, unless it is a request for revision with a new note.
async fn settle(
    mut change: Change,
    approval: ReadableApproval,
    outcome: ApprovalStatus,
    input: &Decision,
) -> ApiResult<Approval> {
    let note = input.decision_note.as_ref().and_then(Note::content);
    let has_new_note = note.is_some() && note != approval.decision_note.as_deref();
    let asks_for_more = outcome == RevisionRequested && has_new_note;
    if approval.status == outcome && !asks_for_more {
        change.discard().await?;
        return Ok(approval.into_inner());
    }
    require_decidable(&approval, input)?;

    let settled = record(&mut change, &approval, outcome, note).await?;
    change.commit().await?;
    Ok(settled)
}

/// Stores the outcome with its consequences, and returns the approval as it then stands.
pub(super) async fn record(
    change: &mut Change,
    approval: &Approval,
    outcome: ApprovalStatus,
    note: Option<&str>,
) -> ApiResult<Approval> {
    status::write_status(change, approval.id, outcome, note).await?;
    if let Some(agent_id) = approval.hired_agent_id() {
        match outcome {
            Approved => agents::activate_hire(change, agent_id).await?,
            Rejected | Cancelled => agents::dismiss_hire(change, agent_id).await?,
            Pending | RevisionRequested => {}
        }
    }
    change.emit(Event::ApprovalDecided {
        id: approval.id,
        status: outcome,
    });
    change.dispatch().await?;
    Ok(change.approval(approval.id).await?.into_inner())
}

fn require_decidable(approval: &Approval, input: &Decision) -> ApiResult<()> {
    if !approval.status.is_undecided() {
        let status = approval.status.label().to_lowercase();
        return Err(ErrorCode::AlreadyDecided.because(format!("This approval is {status} already")));
    }
    if let Some(seen) = input.expected_updated_at
        && seen.0 != approval.updated_at
    {
        let problem = "This approval has changed since you read it; load it again";
        return Err(ErrorCode::StaleRevision.because(problem));
    }
    Ok(())
}

pub async fn resubmit_approval(caller: &Caller, input: ResubmitApproval) -> ApiResult<Approval> {
    let (mut change, approval) = caller
        .change_approval(input.id, Lock::Exclusive, Permission::Writer)
        .await?;
    budget_requests::require_right_to_decide(&mut change, approval.id).await?;
    // Anyone else on the board may put it back as it is, but may not rewrite it in the requester's name.
    if input.payload.is_some() || change.member.agent().is_some() {
        require_requester(&approval)?;
    }
    if approval.status != RevisionRequested {
        let problem = "An approval is resubmitted only after a revision was requested";
        return Err(ErrorCode::NoRevisionRequested.because(problem));
    }
    status::write_status(&mut change, approval.id, Pending, None).await?;
    if let Some(payload) = input.payload {
        replace_payload(&mut change, caller, &approval, payload).await?;
    }
    let resubmitted = change.approval(approval.id).await?.into_inner();
    restrictions::pass_to_approval(&mut change, approval.id).await?;
    change.commit().await?;
    Ok(resubmitted)
}

async fn replace_payload(
    change: &mut Change,
    caller: &Caller,
    approval: &Approval,
    sent: JsonObject,
) -> ApiResult<()> {
    let payload = match approval.hired_agent_id() {
        Some(agent_id) => hiring::revise(change, caller, agent_id, sent).await?,
        None => payloads::checked(sent)?,
    };
    sqlx::query!(
        "UPDATE approvals SET payload = $2 WHERE id = $1",
        approval.id as _,
        payload
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}
