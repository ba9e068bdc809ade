//! Company-wide totals, which count private work but hold nothing of it.

use crate::{CompanyId, Money, paperclip};
use macro_rules_attribute::apply;

#[apply(Output!)]
pub struct Dashboard {
    pub company_id: CompanyId,
    pub agents: AgentTotals,
    pub tasks: TaskTotals,
    pub pending_approvals: i64,
    pub costs: CostTotals,
    pub budgets: BudgetTotals,
    /// The last 14 days, oldest first.
    pub run_activity: Vec<RunDay>,
}

#[apply(Output!)]
pub struct CostTotals {
    pub month_spend_cents: Money,
    pub month_budget_cents: i32,
    pub month_utilization_percent: f64,
}

#[apply(Output!)]
pub struct BudgetTotals {
    pub active_incidents: i64,
    /// Paused for their spending.
    pub paused_agents: i64,
}

#[apply(Output!)]
pub struct RunDay {
    pub date: chrono::NaiveDate,
    pub succeeded: i64,
    /// With those that timed out.
    pub failed: i64,
    pub total: i64,
}

#[apply(Output!)]
pub struct AgentTotals {
    /// Ready for work, and not running.
    pub active: i64,
    pub running: i64,
    pub paused: i64,
    pub error: i64,
}

#[apply(Output!)]
pub struct TaskTotals {
    /// Neither done nor cancelled.
    pub open: i64,
    pub in_progress: i64,
    pub blocked: i64,
    pub done: i64,
}

#[apply(Output!)]
pub struct SidebarBadges {
    /// Pending approvals and interactions, failed runs, and for a person up to 100 unread notifications.
    pub inbox: i64,
    pub approvals: i64,
    /// Agents whose latest run failed.
    pub failed_runs: i64,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::SidebarBadgesFields,
}
