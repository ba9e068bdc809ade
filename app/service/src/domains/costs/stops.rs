//! Keeps a budget's stop in step with the present figures.
//!
//! While a budget is reached, its agent is paused, and an incident asks the board whether to go on. Once it is no
//! longer reached, whatever the cause, the agent is resumed and the incident is closed.
//!
//! Throughout this file, an `agent_id` of None stands for the company's own budget.

use foldback_model::agents::AgentStatus;
use foldback_model::approvals::{ApprovalStatus, ApprovalType, BudgetRequest};
use foldback_model::costs::{BudgetStatus, proposed_budget};
use foldback_model::{AgentId, ApiResult, ApprovalId, CompanyId, Event, Money};
use sqlx::PgConnection;

use crate::domains::approvals;
use crate::kernel::{Actor, BusyCompanies, Lock, PartLock, Service, Transaction};

/// A limit, and what has been spent against it this month.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    pub amount: i32,
    pub spent: Money,
}

impl Budget {
    pub fn is_reached(&self) -> bool {
        BudgetStatus::of(self.spent, self.amount) == BudgetStatus::HardStop
    }

    pub fn proposed(&self) -> i32 {
        proposed_budget(self.spent, self.amount)
    }
}

/// None if there is no limit, or the agent is terminated.
pub(super) async fn budget_of(
    db: &mut PgConnection,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
) -> ApiResult<Option<Budget>> {
    let budget = sqlx::query_as!(
        Budget,
        r#"SELECT amount AS "amount!", spent::float8 AS "spent!: Money" FROM budgets
           WHERE company_id = $1 AND (agent_id = $2 OR (agent_id IS NULL AND $2 IS NULL))"#,
        company_id as _,
        agent_id as _,
    );
    Ok(budget.fetch_optional(db).await?)
}

/// No request marks the end of a month, so this looks for stops whose figures have moved by themselves.
pub(crate) async fn update_stale_stops(service: &Service) -> ApiResult<()> {
    let stale = sqlx::query_file!("src/domains/costs/stale_stops.sql");
    let mut busy = BusyCompanies::default();
    for stop in stale.fetch_all(&service.pool).await? {
        let updating = update_stale(service, stop.company_id, stop.agent_id);
        busy.attempt(stop.company_id, updating).await?;
    }
    Ok(())
}

async fn update_stale(
    service: &Service,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
) -> ApiResult<()> {
    let mut tx = Transaction::for_job(service, company_id, Lock::Shared).await?;
    update(&mut tx, company_id, agent_id).await?;
    tx.commit().await
}

pub(super) async fn update_after_spending(
    tx: &mut Transaction,
    company_id: CompanyId,
    agent_id: AgentId,
) -> ApiResult<()> {
    update(tx, company_id, Some(agent_id)).await?;
    update(tx, company_id, None).await
}

/// Call it after any change to what has been spent, or may be.
pub(super) async fn update(
    tx: &mut Transaction,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
) -> ApiResult<()> {
    tx.take(PartLock::Budgets(company_id)).await?;
    let budget = budget_of(tx, company_id, agent_id).await?;
    let reached = budget.filter(Budget::is_reached);
    if let Some(agent_id) = agent_id {
        pause_or_resume(tx, company_id, agent_id, reached.is_some()).await?;
    }
    let mut open = open_requests(tx, company_id, agent_id).await?;
    if let Some(budget) = reached {
        match open.pop() {
            Some(approval_id) => restate(tx, approval_id, agent_id, budget).await?,
            None => ask_board(tx, company_id, agent_id, budget).await?,
        }
    }
    for id in open {
        let note = Some("The figures have changed, so there is nothing to decide here.");
        approvals::store_status(tx, id, ApprovalStatus::Cancelled, note, None).await?;
        tx.emit(company_id, Actor::Server, Event::ApprovalCancelled { id });
    }
    Ok(())
}

/// An agent that a person paused is left as it is.
async fn pause_or_resume(
    tx: &mut Transaction,
    company_id: CompanyId,
    id: AgentId,
    is_reached: bool,
) -> ApiResult<()> {
    let status = if is_reached {
        AgentStatus::Paused
    } else {
        AgentStatus::Idle
    };
    let moved = sqlx::query!(
        "UPDATE agents SET status = $2, pause_reason = CASE WHEN $3 THEN 'budget' END, updated_at = now()
         WHERE id = $1
             AND CASE WHEN $3 THEN status IN ('active', 'idle', 'running', 'error') ELSE pause_reason = 'budget' END",
        id as _,
        status,
        is_reached,
    )
    .execute(&mut **tx)
    .await?;
    if moved.rows_affected() > 0 {
        tx.emit(
            company_id,
            Actor::Server,
            Event::AgentStatusChanged { id, status },
        );
    }
    Ok(())
}

/// The approvals of the budget's open incidents, oldest first.
async fn open_requests(
    db: &mut PgConnection,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
) -> ApiResult<Vec<ApprovalId>> {
    let open = sqlx::query_scalar!(
        r#"SELECT approval_id AS "id!" FROM open_budget_incidents
           WHERE company_id = $1 AND agent_id IS NOT DISTINCT FROM $2 ORDER BY created_at"#,
        company_id as _,
        agent_id as _,
    );
    Ok(open.fetch_all(db).await?)
}

async fn request_for(
    db: &mut PgConnection,
    agent_id: Option<AgentId>,
    budget: Budget,
) -> ApiResult<BudgetRequest> {
    let name = sqlx::query_scalar!("SELECT name FROM agents WHERE id = $1", agent_id as _)
        .fetch_optional(db)
        .await?;
    let who = name.as_deref().unwrap_or("The company");
    let summary = "Reaching the budget stops its runs. Approving sets the proposed budget and lets them go on.";
    Ok(BudgetRequest {
        title: format!("{who} has reached the monthly budget"),
        summary: summary.into(),
        limit_cents: budget.amount,
        spent_cents: budget.spent,
        proposed_budget_cents: budget.proposed(),
    })
}

/// Gives an open incident and its approval the present figures.
async fn restate(
    db: &mut PgConnection,
    approval_id: ApprovalId,
    agent_id: Option<AgentId>,
    budget: Budget,
) -> ApiResult<()> {
    let request = request_for(db, agent_id, budget).await?;
    approvals::restate_budget_request(db, approval_id, &request).await?;
    sqlx::query!(
        "UPDATE budget_incidents SET amount_limit = $2, amount_observed = $3::float8 WHERE approval_id = $1",
        approval_id as _,
        budget.amount,
        budget.spent.cents(),
    )
    .execute(db)
    .await?;
    Ok(())
}

/// Opens an incident, unless the board has chosen to keep this amount this month.
async fn ask_board(
    tx: &mut Transaction,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
    budget: Budget,
) -> ApiResult<()> {
    if was_kept(tx, company_id, agent_id, budget.amount).await? {
        return Ok(());
    }
    let request = request_for(tx, agent_id, budget).await?;
    let id = ApprovalId::random();
    approvals::insert_budget_request(tx, id, company_id, &request).await?;
    sqlx::query!(
        "INSERT INTO budget_incidents (company_id, agent_id, approval_id, amount_limit, amount_observed)
         VALUES ($1, $2, $3, $4, $5::float8)",
        company_id as _,
        agent_id as _,
        id as _,
        budget.amount,
        budget.spent.cents(),
    )
    .execute(&mut **tx)
    .await?;
    let r#type = ApprovalType::BudgetOverrideRequired;
    tx.emit(
        company_id,
        Actor::Server,
        Event::ApprovalCreated { id, r#type },
    );
    Ok(())
}

async fn was_kept(
    db: &mut PgConnection,
    company_id: CompanyId,
    agent_id: Option<AgentId>,
    amount: i32,
) -> ApiResult<bool> {
    let found = sqlx::query_scalar!(
        r#"SELECT EXISTS (
               SELECT FROM kept_budgets WHERE company_id = $1 AND agent_id IS NOT DISTINCT FROM $2 AND amount_limit = $3
           ) AS "found!""#,
        company_id as _,
        agent_id as _,
        amount,
    );
    Ok(found.fetch_one(db).await?)
}
