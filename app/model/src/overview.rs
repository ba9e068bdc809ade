//! Company-wide totals, which count private work but hold nothing of it, and the attention feed.

use std::collections::BTreeMap;

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{AgentTrust, Cursor, IssueEdge, Limit, Offset, Time};

#[apply(Output!)]
pub struct Dashboard {
    pub company_id: Uuid,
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
    pub month_spend_cents: i64,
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
    /// Pending approvals and interactions, and failed runs.
    pub inbox: i64,
    pub approvals: i64,
    /// Agents whose latest run failed.
    pub failed_runs: i64,
    /// Always 0: people join by invitation.
    pub join_requests: i64,
}

choice! {
    AttentionKind {
        Approval = "approval" "Approval",
        Interaction = "issue_thread_interaction" "Question",
        Blocked = "blocker_attention" "Blocked",
        Review = "review" "Review",
        FailedRun = "failed_run" "Failed run",
        AgentError = "agent_error_alert" "Agent error",
        AgentChanged = "agent_changed" "Agent changed",
    }
}

choice! {
    Severity {
        High = "high" "High",
        Medium = "medium" "Medium",
    }
}

#[apply(Input!)]
#[derive(Default)]
pub struct GetAttention {
    pub company_id: Uuid,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    /// The `nextCursor` of the page before.
    pub cursor: Option<Cursor>,
}

#[apply(Output!)]
pub struct Attention {
    pub total_count: i64,
    pub next_cursor: Option<String>,
    pub counts_by_source_kind: BTreeMap<String, i64>,
    /// Newest first.
    pub items: Vec<AttentionItem>,
}

#[apply(Output!)]
pub struct AttentionItem {
    pub id: String,
    pub source_kind: AttentionKind,
    pub subject: AttentionSubject,
    pub why_now: String,
    pub severity: Severity,
    /// That of the approval, or of the related task.
    pub visibility: crate::Visibility,
    pub related_issue: Option<IssueEdge>,
    /// For `agent_changed`, the change to confirm or roll back.
    pub trust: Option<AgentTrust>,
    pub decision_verbs: Vec<DecisionVerb>,
    pub activity_at: Time,
}

#[apply(Output!)]
pub struct AttentionSubject {
    /// `approval`, `interaction`, `issue`, `run` or `agent`.
    pub kind: String,
    pub id: Uuid,
    pub title: String,
    pub identifier: Option<String>,
    pub status: String,
    pub href: String,
}

#[apply(Output!)]
pub struct DecisionVerb {
    pub id: String,
    pub label: String,
}
