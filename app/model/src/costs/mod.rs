//! Spending and budgets. Budgets are whole cents, spending keeps fractions, and months are those of UTC.

use chrono::NaiveDate;
use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::runs::Usage;
use crate::{
    AgentId, ApprovalId, Cents, CompanyId, CostEventId, DayOrMoment, IdempotencyKey, IncidentId,
    IssueId, IssueRef, KeyRef, Limit, Moment, Money, Name, Note, Offset, ProjectId, ReportedCost,
    RunId, Time, paperclip,
};

#[apply(Input!)]
pub struct ReportCost {
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub provider: Name,
    pub model: Name,
    /// It may have a fraction, of which nine decimals are kept.
    pub cost_cents: ReportedCost,
    /// Defaults to now.
    pub occurred_at: Option<Moment>,
    /// Defaults to the run's task.
    pub issue_id: Option<IssueRef>,
    pub project_id: Option<ProjectId>,
    /// Defaults to the run that reports.
    pub heartbeat_run_id: Option<RunId>,
    pub input_tokens: Option<Offset>,
    pub cached_input_tokens: Option<Offset>,
    pub output_tokens: Option<Offset>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
pub struct CostEvent {
    pub id: CostEventId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub issue_id: Option<IssueId>,
    pub project_id: Option<ProjectId>,
    pub heartbeat_run_id: Option<RunId>,
    pub provider: String,
    pub model: String,
    pub cost_cents: Money,
    pub input_tokens: i32,
    pub cached_input_tokens: i32,
    pub output_tokens: i32,
    pub occurred_at: Time,
    pub created_at: Time,
}

/// Without `from` and `to`, this month.
#[apply(Input!)]
pub struct CostPeriod {
    pub company_id: CompanyId,
    /// The first day, or the first instant.
    pub from: Option<DayOrMoment>,
    /// The last day, or the last instant.
    pub to: Option<DayOrMoment>,
}

impl CostPeriod {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            from: None,
            to: None,
        }
    }
}

#[apply(Output!)]
pub struct CostSummary {
    pub company_id: CompanyId,
    pub spend_cents: Money,
    /// True if there were calls whose cost is not known.
    pub has_unmetered: bool,
    pub budget_cents: i32,
    pub utilization_percent: f64,
    /// The days on which something was spent.
    pub days: Vec<DailyCost>,
}

#[apply(Output!)]
pub struct DailyCost {
    pub date: NaiveDate,
    pub cost_cents: Money,
    /// Left out if it is false.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_unmetered: bool,
}

#[apply(Output!)]
pub struct AgentCost {
    pub agent_id: AgentId,
    pub agent_name: String,
    #[serde(flatten)]
    pub usage: Usage,
}

/// Without `from` and `to`, this month.
#[apply(Input!)]
pub struct ListCosts {
    pub company_id: CompanyId,
    /// The first day, or the first instant.
    pub from: Option<DayOrMoment>,
    /// The last day, or the last instant.
    pub to: Option<DayOrMoment>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
}

#[apply(Output!)]
pub struct ModelCost {
    pub provider: String,
    pub model: String,
    #[serde(flatten)]
    pub usage: Usage,
}

#[apply(Output!)]
pub struct ProjectCost {
    pub project_id: ProjectId,
    pub project_name: String,
    #[serde(flatten)]
    pub usage: Usage,
}

/// Over one task, without those under it.
#[apply(Output!)]
pub struct TaskCost {
    pub issue_id: IssueId,
    pub identifier: String,
    pub title: String,
    #[serde(flatten)]
    pub usage: Usage,
}

/// Over a task and the tasks under it that you can read.
#[apply(Output!)]
pub struct IssueCost {
    pub issue_id: IssueId,
    pub issue_count: i64,
    pub run_count: i64,
    pub runtime_ms: i64,
    #[serde(flatten)]
    pub usage: Usage,
}

#[apply(Input!)]
pub struct SetCompanyBudget {
    pub company_id: CompanyId,
    /// 0 means no limit.
    pub budget_monthly_cents: Cents,
}

#[apply(Input!)]
pub struct SetAgentBudget {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// 0 means no limit.
    pub budget_monthly_cents: Cents,
}

#[apply(Output!)]
pub struct BudgetOverview {
    pub policies: Vec<BudgetPolicy>,
    pub active_incidents: Vec<BudgetIncident>,
    /// Paused for their spending.
    pub paused_agent_count: i64,
    pub pending_approval_count: usize,
}

choice! {
    /// Whose spending a budget limits.
    BudgetScope {
        Company = "company" "Company",
        Agent = "agent" "Agent",
    }
}

#[apply(Output!)]
pub struct BudgetPolicy {
    /// `company` or `agent`.
    #[cfg_attr(feature = "server", schemars(with = "String"))]
    pub scope_type: BudgetScope,
    pub scope_id: Uuid,
    pub amount: i32,
    pub observed_amount: Money,
    pub warn_percent: i32,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::BudgetPolicyFields,
    pub status: BudgetStatus,
}

impl BudgetPolicy {
    /// None for the company's budget.
    pub fn agent_id(&self) -> Option<AgentId> {
        match self.scope_type {
            BudgetScope::Company => None,
            BudgetScope::Agent => Some(self.scope_id.into()),
        }
    }
}

pub const BUDGET_WARN_PERCENT: i32 = 80;

choice! {
    BudgetStatus {
        Ok = "ok" "Within the budget",
        Warning = "warning" "Nearly used up",
        HardStop = "hard_stop" "Reached",
    }
}

impl BudgetStatus {
    /// A budget of 0 means no limit.
    pub fn of(spent: Money, budget: i32) -> Self {
        let is_unlimited = budget == 0;
        let spent = spent.cents();
        let budget = f64::from(budget);
        let is_below_warning = spent < budget * f64::from(BUDGET_WARN_PERCENT) / 100.0;
        if is_unlimited || is_below_warning {
            Self::Ok
        } else if spent < budget {
            Self::Warning
        } else {
            Self::HardStop
        }
    }
}

/// What a reached budget is raised to, unless someone names a figure: room to spend as much again.
pub fn proposed_budget(spent: Money, budget: i32) -> i32 {
    let whole_cents = spent.cents().ceil() as i32;
    whole_cents.saturating_add(budget)
}

choice! {
    IncidentStatus {
        Open = "open" "Open",
        Resolved = "resolved" "Resolved",
        Dismissed = "dismissed" "Dismissed",
    }
}

#[apply(Output!)]
pub struct BudgetIncident {
    pub id: IncidentId,
    pub company_id: CompanyId,
    /// `company` or `agent`.
    #[cfg_attr(feature = "server", schemars(with = "String"))]
    pub scope_type: BudgetScope,
    pub scope_id: Uuid,
    /// While the incident is open, this and `amountObserved` are the present figures.
    pub amount_limit: i32,
    pub amount_observed: Money,
    /// `open`, `resolved` or `dismissed`.
    #[cfg_attr(feature = "server", schemars(with = "String"))]
    pub status: IncidentStatus,
    pub approval_id: ApprovalId,
    pub created_at: Time,
}

choice! {
    IncidentAction {
        RaiseBudgetAndResume = "raise_budget_and_resume" "Raise the budget and resume",
        KeepPaused = "keep_paused" "Keep paused",
    }
}

#[apply(Input!)]
pub struct ResolveIncident {
    pub company_id: CompanyId,
    pub id: IncidentId,
    pub action: IncidentAction,
    /// The new budget. Defaults to the one that the approval proposes.
    pub amount: Option<Cents>,
    pub decision_note: Option<Note>,
}

/// Of a budget of which 0 means no limit.
pub fn utilization_percent(spent: Money, budget: i32) -> f64 {
    if budget > 0 {
        (spent.cents() * 10_000.0 / f64::from(budget)).round() / 100.0
    } else {
        0.0
    }
}
