//! Requests that wait for the board.

use foldback_model::{
    Agent, ApiError, ApiResult, Approval, ApprovalStatus, Decision, Direction, ErrorCode, GetApproval, ListApprovals,
    Note,
};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::{Change, Lock, Need};
use crate::paging::{Age, Window};
use crate::{Caller, Page, agents};

macro_rules! approval_columns {
    () => {
        "id, company_id, type, status, payload, requested_by_agent_id, requested_by_user_id, decision_note,
         decided_by_user_id, decided_at, created_at, updated_at"
    };
}

pub async fn list_approvals(caller: &Caller, input: ListApprovals) -> ApiResult<Page<Approval>> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let window = Window::new(input.limit, input.offset, &input.cursor, Age::start(Direction::Desc))?;
    let approvals: Vec<Approval> = sqlx::query_as(concat!(
        "SELECT ",
        approval_columns!(),
        " FROM approvals WHERE company_id = $1 AND (cardinality($2) = 0 OR status = ANY ($2))
         AND (created_at, id) < ($3, $4) ORDER BY created_at DESC, id DESC LIMIT $5 OFFSET $6"
    ))
    .bind(member.company_id())
    .bind(&input.status)
    .bind(window.after.time())
    .bind(window.after.id())
    .bind(window.fetch)
    .bind(window.offset)
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(approvals, |approval| Age::new(approval.created_at, approval.id)))
}

pub async fn get_approval(caller: &Caller, input: GetApproval) -> ApiResult<Approval> {
    find(caller.pool(), caller, input.id).await
}

pub async fn approve(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    decide(caller, input, ApprovalStatus::Approved, "approval.approved").await
}

pub async fn reject(caller: &Caller, input: Decision) -> ApiResult<Approval> {
    decide(caller, input, ApprovalStatus::Rejected, "approval.rejected").await
}

async fn decide(
    caller: &Caller,
    input: Decision,
    outcome: ApprovalStatus,
    action: &'static str,
) -> ApiResult<Approval> {
    let company_id = find(caller.pool(), caller, input.id).await?.company_id;
    let mut change = caller.change(company_id, Lock::Exclusive, Need::Board).await?;
    let approval = find(&mut *change.tx, caller, input.id).await?;
    match approval.status {
        status if status == outcome => return Ok(approval),
        ApprovalStatus::Pending | ApprovalStatus::RevisionRequested => {}
        status => return Err(ErrorCode::AlreadyDecided.because(format!("This approval is {status} already"))),
    }
    let approval: Approval = sqlx::query_as(concat!(
        "UPDATE approvals SET status = $2, decision_note = $3, decided_by_user_id = $4, decided_at = now(),
             updated_at = now() WHERE id = $1 RETURNING ",
        approval_columns!(),
    ))
    .bind(approval.id)
    .bind(outcome)
    .bind(input.decision_note.as_ref().and_then(Note::content))
    .bind(caller.user_id())
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit(action, approval.id, json!({}));
    if let Some(agent_id) = approval.hired_agent_id() {
        agents::settle_hire(&mut change, agent_id, outcome == ApprovalStatus::Approved).await?;
    }
    change.commit().await?;
    Ok(approval)
}

pub(crate) async fn request_hire(change: &mut Change, agent: &Agent) -> ApiResult<Approval> {
    let payload = json!({
        "agentId": agent.id, "name": agent.name, "role": agent.role, "title": agent.title,
        "reportsTo": agent.reports_to, "capabilities": agent.capabilities, "adapterType": agent.adapter_type,
        "budgetMonthlyCents": agent.budget_monthly_cents, "permissions": agent.permissions,
    });
    let approval: Approval = sqlx::query_as(concat!(
        "INSERT INTO approvals (id, company_id, type, payload, hired_agent_id, requested_by_agent_id, requested_by_user_id)
         VALUES (gen_random_uuid(), $1, 'hire_agent', $2, $3, $4, $5) RETURNING ",
        approval_columns!(),
    ))
    .bind(agent.company_id)
    .bind(payload)
    .bind(agent.id)
    .bind(change.member.agent_id())
    .bind(change.member.person_id())
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit("approval.created", approval.id, json!({}));
    Ok(approval)
}

pub(crate) async fn of_hire(change: &mut Change, agent_id: Uuid) -> ApiResult<Option<Approval>> {
    let sql = concat!("SELECT ", approval_columns!(), " FROM approvals WHERE hired_agent_id = $1");
    Ok(sqlx::query_as(sql).bind(agent_id).fetch_optional(&mut *change.tx).await?)
}

async fn find(db: impl PgExecutor<'_>, caller: &Caller, id: Uuid) -> ApiResult<Approval> {
    let sql = concat!("SELECT ", approval_columns!(), " FROM approvals WHERE id = $1 AND company_id = ANY ($2)");
    let found = sqlx::query_as(sql).bind(id).bind(caller.company_ids(None)).fetch_optional(db).await?;
    found.ok_or_else(|| ApiError::not_found("Approval"))
}
