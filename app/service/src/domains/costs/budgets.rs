//! Monthly limits: setting them, and the board's answer when one is reached.

use foldback_model::agents::{Agent, UpdateAgent};
use foldback_model::approvals::ApprovalStatus;
use foldback_model::companies::{Company, GetCompany, UpdateCompany};
use foldback_model::costs::{
    BUDGET_WARN_PERCENT, BudgetIncident, BudgetOverview, BudgetPolicy, BudgetScope, BudgetStatus,
    IncidentAction, IncidentStatus, ResolveIncident, SetAgentBudget, SetCompanyBudget,
};
use foldback_model::{
    AgentId, ApiError, ApiResult, ApprovalId, CompanyId, ErrorCode, Event, IncidentId, Money, Note,
    Time,
};
use sqlx::{PgExecutor, PgPool};
use uuid::Uuid;

use super::stops;
use crate::domains::agents::{self, AgentRecord};
use crate::domains::{approvals, companies};
use crate::kernel::{Caller, Change, Lock, Permission};

pub async fn set_company_budget(caller: &Caller, input: SetCompanyBudget) -> ApiResult<Company> {
    let update = UpdateCompany {
        budget_monthly_cents: Some(input.budget_monthly_cents),
        ..UpdateCompany::of(input.company_id)
    };
    companies::update_company(caller, update).await
}

pub async fn set_agent_budget(caller: &Caller, input: SetAgentBudget) -> ApiResult<Agent> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    member.require(Permission::Board)?;
    let update = UpdateAgent {
        budget_monthly_cents: Some(input.budget_monthly_cents),
        ..UpdateAgent::of(agent.id)
    };
    agents::update_agent(caller, update).await
}

/// Raises the budget of an incident whose approval was approved, to `amount` or else to the proposed one. Any other
/// approval is left alone.
pub(super) async fn raise(
    change: &mut Change,
    approval_id: ApprovalId,
    amount: Option<i32>,
) -> ApiResult<()> {
    let company_id = change.company_id();
    let incident = sqlx::query!(
        "SELECT agent_id FROM budget_incidents WHERE approval_id = $1",
        approval_id as _
    );
    let Some(incident) = incident.fetch_optional(&mut *change.tx).await? else {
        return Ok(());
    };
    let budget = stops::budget_of(&mut change.tx, company_id, incident.agent_id).await?;
    let amount = match (amount, budget) {
        (Some(amount), _) => amount,
        (None, Some(budget)) if budget.is_reached() => budget.proposed(),
        // The month may have ended a moment ago.
        (None, _) => return Ok(()),
    };
    let spent = budget.map_or(Money::ZERO, |budget| budget.spent);
    if BudgetStatus::of(spent, amount) == BudgetStatus::HardStop {
        let cents = spent.cents();
        let problem = format!("The new budget must be above the {cents} cents that are spent");
        return Err(ErrorCode::OverBudget.because(problem));
    }
    match incident.agent_id {
        Some(agent_id) => agents::raise_budget(change, agent_id, amount).await,
        None => raise_company_budget(change, amount).await,
    }
}

async fn raise_company_budget(change: &mut Change, amount: i32) -> ApiResult<()> {
    let id = change.company_id();
    sqlx::query!(
        "UPDATE companies SET budget_monthly_cents = $2, updated_at = now() WHERE id = $1",
        id as _,
        amount
    )
    .execute(&mut *change.tx)
    .await?;
    let fields = vec!["budgetMonthlyCents".into()];
    change.emit(Event::CompanyUpdated { id, fields });
    Ok(())
}

pub async fn resolve_budget_incident(
    caller: &Caller,
    input: ResolveIncident,
) -> ApiResult<BudgetIncident> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Board)
        .await?;
    let incident = find_incident(&mut change, input.id).await?;
    approvals::require_right_to_decide(&mut change, incident.approval_id).await?;
    if !incident.status.is_undecided() {
        let problem = format!("This incident is {} already", incident.status());
        return Err(ErrorCode::AlreadyDecided.because(problem));
    }
    let outcome = match input.action {
        IncidentAction::KeepPaused => ApprovalStatus::Rejected,
        IncidentAction::RaiseBudgetAndResume => ApprovalStatus::Approved,
    };
    let note = input.decision_note.as_ref().and_then(Note::content);
    approvals::write_status(&mut change, incident.approval_id, outcome, note).await?;
    if outcome == ApprovalStatus::Approved {
        let amount = input.amount.map(|cents| cents.get());
        raise(&mut change, incident.approval_id, amount).await?;
    }
    let resolved = find_incident(&mut change, input.id).await?;
    change.commit().await?;
    Ok(resolved.into())
}

/// A budget's `scopeType` and `scopeId` on the wire. A company's budget has no agent.
fn scope_of(company_id: CompanyId, agent_id: Option<AgentId>) -> (BudgetScope, Uuid) {
    match agent_id {
        Some(id) => (BudgetScope::Agent, id.uuid()),
        None => (BudgetScope::Company, company_id.uuid()),
    }
}

struct Incident {
    id: IncidentId,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
    amount_limit: i32,
    amount_observed: Money,
    approval_id: ApprovalId,
    /// Its approval's.
    status: ApprovalStatus,
    created_at: Time,
}

impl Incident {
    fn status(&self) -> IncidentStatus {
        match self.status {
            ApprovalStatus::Pending | ApprovalStatus::RevisionRequested => IncidentStatus::Open,
            ApprovalStatus::Approved | ApprovalStatus::Cancelled => IncidentStatus::Resolved,
            ApprovalStatus::Rejected => IncidentStatus::Dismissed,
        }
    }
}

impl From<Incident> for BudgetIncident {
    fn from(incident: Incident) -> Self {
        let (scope_type, scope_id) = scope_of(incident.company_id, incident.agent_id);
        Self {
            id: incident.id,
            company_id: incident.company_id,
            scope_type,
            scope_id,
            amount_limit: incident.amount_limit,
            amount_observed: incident.amount_observed,
            status: incident.status(),
            approval_id: incident.approval_id,
            created_at: incident.created_at,
        }
    }
}

async fn find_incident(change: &mut Change, id: IncidentId) -> ApiResult<Incident> {
    let company_id = change.company_id();
    let mut found = load_incidents(&mut *change.tx, company_id, Some(id)).await?;
    found.pop().ok_or_else(|| ApiError::not_found("Incident"))
}

pub(crate) async fn open_incidents(
    db: &PgPool,
    company_id: CompanyId,
) -> ApiResult<Vec<BudgetIncident>> {
    let incidents = load_incidents(db, company_id, None).await?;
    Ok(incidents.into_iter().map(BudgetIncident::from).collect())
}

/// The one with this id, or else the open ones. An incident's approval quotes no work, so every member can read it.
async fn load_incidents(
    db: impl PgExecutor<'_>,
    company_id: CompanyId,
    only: Option<IncidentId>,
) -> ApiResult<Vec<Incident>> {
    let incidents = sqlx::query_as!(
        Incident,
        r#"SELECT i.id, i.company_id, agent_id, amount_limit, amount_observed::float8 AS "amount_observed!: Money",
             approval_id, a.status, i.created_at
         FROM budget_incidents i JOIN approvals a ON a.id = approval_id
         WHERE i.company_id = $1 AND coalesce(i.id = $2, a.status IN ('pending', 'revision_requested'))
         ORDER BY i.created_at"#,
        company_id as _,
        only as _,
    );
    Ok(incidents.fetch_all(db).await?)
}

pub async fn get_budget_overview(caller: &Caller, input: GetCompany) -> ApiResult<BudgetOverview> {
    let member = caller.member(input.company_id, Permission::Reader)?;
    let company_id = member.company_id();
    let active_incidents = open_incidents(caller.pool(), company_id).await?;
    let policies = list_policies(caller.pool(), company_id).await?;
    let paused_agent_count = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM agents WHERE company_id = $1 AND pause_reason = 'budget'"#,
        company_id as _,
    )
    .fetch_one(caller.pool())
    .await?;
    Ok(BudgetOverview {
        policies,
        paused_agent_count,
        pending_approval_count: active_incidents.len(),
        active_incidents,
    })
}

async fn list_policies(db: &PgPool, company_id: CompanyId) -> ApiResult<Vec<BudgetPolicy>> {
    let budgets = sqlx::query!(
        r#"SELECT agent_id, amount AS "amount!", spent::float8 AS "spent!: Money" FROM budgets
           WHERE company_id = $1 ORDER BY agent_id NULLS FIRST"#,
        company_id as _,
    )
    .fetch_all(db)
    .await?;
    let mut policies = Vec::new();
    for budget in budgets {
        let (scope_type, scope_id) = scope_of(company_id, budget.agent_id);
        policies.push(BudgetPolicy {
            scope_type,
            scope_id,
            amount: budget.amount,
            observed_amount: budget.spent,
            warn_percent: BUDGET_WARN_PERCENT,
            paperclip: Default::default(),
            status: BudgetStatus::of(budget.spent, budget.amount),
        });
    }
    Ok(policies)
}
