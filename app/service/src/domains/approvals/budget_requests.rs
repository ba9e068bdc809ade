//! The approvals with which the server asks the board whether to raise a budget. The costs domain decides when.

use foldback_model::approvals::BudgetRequest;
use foldback_model::{ApiResult, ApprovalId, CompanyId, json_value};
use sqlx::{PgConnection, PgExecutor};

use crate::kernel::{Change, Permission};

/// The caller emits the event.
pub(crate) async fn insert_budget_request(
    db: &mut PgConnection,
    id: ApprovalId,
    company_id: CompanyId,
    request: &BudgetRequest,
) -> ApiResult<()> {
    let payload = json_value(request)?;
    sqlx::query!(
        "INSERT INTO approvals (id, company_id, type, payload) VALUES ($1, $2, 'budget_override_required', $3)",
        id as _,
        company_id as _,
        payload,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Its `updated_at` moves with its figures, so that nobody approves a higher budget than the one that they saw.
pub(crate) async fn restate_budget_request(
    db: &mut PgConnection,
    id: ApprovalId,
    request: &BudgetRequest,
) -> ApiResult<()> {
    let payload = json_value(request)?;
    sqlx::query!(
        "UPDATE approvals SET payload = $2, updated_at = now() WHERE id = $1 AND payload <> $2",
        id as _,
        payload,
    )
    .execute(db)
    .await?;
    Ok(())
}

/// The caller has checked that the member may answer other requests.
pub(crate) async fn require_right_to_decide(
    change: &mut Change,
    approval_id: ApprovalId,
) -> ApiResult<()> {
    if right_to_decide(&mut *change.tx, approval_id).await? == Permission::Admin {
        change.member.require(Permission::Admin)?;
    }
    Ok(())
}

/// Only admins set the company's budget, so only they may answer a request to raise it.
pub(super) async fn right_to_decide(
    db: impl PgExecutor<'_>,
    approval_id: ApprovalId,
) -> ApiResult<Permission> {
    let is_about_company_budget = sqlx::query_scalar!(
        r#"SELECT EXISTS (SELECT FROM budget_incidents WHERE approval_id = $1 AND agent_id IS NULL) AS "found!""#,
        approval_id as _,
    )
    .fetch_one(db)
    .await?;
    if is_about_company_budget {
        return Ok(Permission::Admin);
    }
    Ok(Permission::Board)
}
