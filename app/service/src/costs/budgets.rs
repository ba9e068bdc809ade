//! Monthly limits. Reaching one stops the runs under it, and asks the board whether to go on.

use foldback_model::{
    Agent, AgentStatus, ApiError, ApiResult, ApprovalStatus, BudgetIncident, BudgetOverview,
    BudgetPolicy, Company, ErrorCode, GetCompany, IncidentAction, Note, ResolveIncident,
    SetAgentBudget, SetCompanyBudget, UpdateAgent, UpdateCompany,
};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::{Change, Lock, Need};
use crate::agents::{self, AgentRecord};
use crate::{Caller, approvals, companies};

const WARN_PERCENT: i32 = 80;

pub async fn set_company_budget(caller: &Caller, input: SetCompanyBudget) -> ApiResult<Company> {
    let budget_monthly_cents = Some(input.budget_monthly_cents);
    companies::update_company(
        caller,
        UpdateCompany {
            company_id: input.company_id,
            budget_monthly_cents,
            ..UpdateCompany::default()
        },
    )
    .await
}

pub async fn set_agent_budget(caller: &Caller, input: SetAgentBudget) -> ApiResult<Agent> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    member.require(Need::Board)?;
    agents::update_agent(
        caller,
        UpdateAgent {
            budget_monthly_cents: Some(input.budget_monthly_cents),
            ..UpdateAgent::of(agent.id)
        },
    )
    .await
}

/// Opens an incident if the company's limit or this agent's is reached, once for each amount and month.
pub(crate) async fn stop_overspending(
    change: &mut Change,
    agent: Option<&AgentRecord>,
) -> ApiResult<()> {
    let reached = sqlx::query!(
        r#"SELECT agent_id, amount AS "amount!", spent AS "spent!", EXISTS (
               SELECT FROM budget_incidents i WHERE company_id = $1 AND i.agent_id IS NOT DISTINCT FROM b.agent_id
                   AND amount_limit = amount AND month_of(created_at) = month_of(now())
           ) AS "known!"
           FROM budgets b WHERE company_id = $1 AND (agent_id IS NULL OR agent_id = $2) AND spent >= amount"#,
        change.member.company_id(),
        agent.map(|agent| agent.id),
    );
    for budget in reached.fetch_all(&mut *change.tx).await? {
        let agent = agent.filter(|_| budget.agent_id.is_some());
        if let Some(agent) =
            agent.filter(|agent| agent.status.is_working() && agent.status != AgentStatus::Paused)
        {
            agents::write_status(change, agent.id, AgentStatus::Paused, "budget").await?;
        }
        if budget.known {
            continue;
        }
        let who = agent.map_or("The company", |agent| &agent.config.name);
        let payload = json!({
            "title": format!("{who} has reached the monthly budget"), "limitCents": budget.amount, "spentCents": budget.spent,
            "summary": "Runs are stopped. Approving sets the proposed budget and lets them go on.",
            "proposedBudgetCents": (budget.spent + i64::from(budget.amount)).min(i32::MAX.into()),
        });
        let id = Uuid::new_v4();
        sqlx::query!(
            "WITH asked AS (INSERT INTO approvals (id, company_id, type, payload) VALUES ($1, $2, 'budget_override_required', $3))
             INSERT INTO budget_incidents (company_id, agent_id, approval_id, amount_limit, amount_observed) VALUES ($2, $4, $1, $5, $6)",
            id,
            change.member.company_id(),
            payload,
            budget.agent_id,
            budget.amount,
            budget.spent,
        )
        .execute(&mut *change.tx)
        .await?;
        change.audit(
            "approval.created",
            id,
            json!({ "type": "budget_override_required" }),
        );
    }
    Ok(())
}

/// What approving an incident's approval does. Any other approval is left alone.
pub(crate) async fn raise(
    change: &mut Change,
    approval_id: Uuid,
    amount: Option<i32>,
) -> ApiResult<()> {
    let incident = sqlx::query!(
        r#"SELECT i.agent_id, (payload ->> 'proposedBudgetCents')::integer AS "proposed!", b.amount, b.spent
           FROM budget_incidents i JOIN approvals a ON a.id = approval_id
           LEFT JOIN budgets b ON b.company_id = i.company_id AND b.agent_id IS NOT DISTINCT FROM i.agent_id WHERE approval_id = $1"#,
        approval_id,
    );
    let Some(incident) = incident.fetch_optional(&mut *change.tx).await? else {
        return Ok(());
    };
    // The limit may have been raised or removed since.
    let amount = amount
        .or(incident
            .amount
            .map(|current| current.max(incident.proposed)))
        .unwrap_or(0);
    if let Some(spent) = incident
        .spent
        .filter(|spent| amount != 0 && i64::from(amount) <= *spent)
    {
        return Err(ErrorCode::OverBudget.because(format!(
            "The new budget must be above the {spent} cents that are spent"
        )));
    }
    let Some(agent_id) = incident.agent_id else {
        change.member.require(Need::Admin)?;
        let company_id = change.member.company_id();
        sqlx::query!(
            "UPDATE companies SET budget_monthly_cents = $2, updated_at = now() WHERE id = $1",
            company_id,
            amount
        )
        .execute(&mut *change.tx)
        .await?;
        change.audit(
            "company.updated",
            company_id,
            json!({ "fields": ["budgetMonthlyCents"] }),
        );
        return Ok(());
    };
    agents::resume_with_budget(change, agent_id, amount).await
}

pub async fn resolve_budget_incident(
    caller: &Caller,
    input: ResolveIncident,
) -> ApiResult<BudgetIncident> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Board)
        .await?;
    let missing = || ApiError::not_found("Incident");
    let incident = incidents(&mut *change.tx, input.company_id, Some(input.id))
        .await?
        .pop()
        .ok_or_else(missing)?;
    if incident.status != "open" {
        return Err(ErrorCode::AlreadyDecided
            .because(format!("This incident is {} already", incident.status)));
    }
    let outcome = match input.action {
        IncidentAction::KeepPaused => ApprovalStatus::Rejected,
        IncidentAction::RaiseBudgetAndResume => {
            raise(
                &mut change,
                incident.approval_id,
                input.amount.map(|cents| cents.get()),
            )
            .await?;
            ApprovalStatus::Approved
        }
    };
    approvals::write_status(
        &mut change,
        incident.approval_id,
        outcome,
        input.decision_note.as_ref().and_then(Note::content),
    )
    .await?;
    let incident = incidents(&mut *change.tx, input.company_id, Some(input.id))
        .await?
        .pop()
        .ok_or_else(missing)?;
    change.commit().await?;
    Ok(incident)
}

/// One, or else the open ones.
pub(crate) async fn incidents(
    db: impl PgExecutor<'_>,
    company_id: Uuid,
    only: Option<Uuid>,
) -> ApiResult<Vec<BudgetIncident>> {
    let incidents = sqlx::query_as!(
        BudgetIncident,
        r#"SELECT i.id, i.company_id, CASE WHEN agent_id IS NULL THEN 'company' ELSE 'agent' END AS "scope_type!",
               coalesce(agent_id, i.company_id) AS "scope_id!", amount_limit, amount_observed, approval_id, i.created_at,
               CASE a.status WHEN 'approved' THEN 'resolved' WHEN 'rejected' THEN 'dismissed' ELSE 'open' END AS "status!"
           FROM budget_incidents i JOIN approvals a ON a.id = approval_id
           WHERE i.company_id = $1 AND coalesce(i.id = $2, a.status IN ('pending', 'revision_requested')) ORDER BY i.created_at"#,
        company_id,
        only,
    );
    Ok(incidents.fetch_all(db).await?)
}

pub async fn get_budget_overview(caller: &Caller, input: GetCompany) -> ApiResult<BudgetOverview> {
    let company_id = caller.member(input.company_id, Need::Reader)?.company_id();
    let policies = sqlx::query_as!(
        BudgetPolicy,
        r#"SELECT CASE WHEN agent_id IS NULL THEN 'company' ELSE 'agent' END AS "scope_type!", coalesce(agent_id, company_id) AS "scope_id!",
               amount AS "amount!", spent AS "observed_amount!", $2::integer AS "warn_percent!", true AS "hard_stop_enabled!",
               CASE WHEN spent >= amount THEN 'hard_stop' WHEN spent * 100 >= amount::bigint * $2 THEN 'warning' ELSE 'ok' END AS "status!"
           FROM budgets WHERE company_id = $1 ORDER BY agent_id NULLS FIRST"#,
        company_id,
        WARN_PERCENT,
    );
    let paused = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM agents WHERE company_id = $1 AND pause_reason = 'budget'"#,
        company_id
    );
    let active_incidents = incidents(caller.pool(), company_id, None).await?;
    Ok(BudgetOverview {
        policies: policies.fetch_all(caller.pool()).await?,
        paused_agent_count: paused.fetch_one(caller.pool()).await?,
        pending_approval_count: active_incidents.len(),
        active_incidents,
    })
}
