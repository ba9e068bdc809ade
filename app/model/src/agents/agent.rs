//! Agents.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{
    AgentId, ApprovalId, CompanyId, Cursor, KeyRef, Limit, Money, Offset, Time, paperclip,
};

choice! {
    AgentRole in "agent_role" {
        Ceo = "ceo" "CEO",
        Cto = "cto" "CTO",
        Cmo = "cmo" "CMO",
        Cfo = "cfo" "CFO",
        Security = "security" "Security",
        Engineer = "engineer" "Engineer",
        Designer = "designer" "Designer",
        Pm = "pm" "Product manager",
        Qa = "qa" "QA",
        Devops = "devops" "DevOps",
        Researcher = "researcher" "Researcher",
        General = "general" "General",
    }
}

choice! {
    AgentStatus in "agent_status" {
        Active = "active" "Active",
        Paused = "paused" "Paused",
        Idle = "idle" "Idle",
        Running = "running" "Running",
        Error = "error" "Error",
        PendingApproval = "pending_approval" "Awaiting approval",
        Terminated = "terminated" "Terminated",
    }
}

impl AgentStatus {
    /// Whether the agent may hold keys, work and access.
    pub fn is_working(self) -> bool {
        !matches!(self, Self::PendingApproval | Self::Terminated)
    }
}

choice! {
    PauseReason in "text" {
        Manual = "manual" "Paused by hand",
        Budget = "budget" "Budget reached",
    }
}

/// Stands for a secret in every reply. Sent back, it keeps the stored value.
pub const SECRET_MASK: &str = "***REDACTED***";

/// What the ledger records of an agent.
#[apply(Output!)]
pub struct AgentConfig {
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub icon: Option<String>,
    pub reports_to: Option<AgentId>,
    pub capabilities: Option<String>,
    pub adapter_type: String,
    /// Empty, like `runtimeConfig`, for an agent that is neither this one nor the CEO.
    pub adapter_config: Value,
    pub runtime_config: Value,
    /// 0 means no limit.
    pub budget_monthly_cents: i32,
    pub permissions: Permissions,
    pub metadata: Option<Value>,
}

#[apply(Output!)]
pub struct Agent {
    pub id: AgentId,
    pub company_id: CompanyId,
    pub url_key: String,
    pub status: AgentStatus,
    #[serde(flatten)]
    pub config: AgentConfig,
    /// Names the settings that are stored but have no effect.
    pub config_warnings: Vec<String>,
    /// Of the configuration as it stands; `expectedRevision` takes it.
    pub revision_number: i32,
    pub spent_monthly_cents: Money,
    /// True if some of this month's calls have no price, and so are not in that amount.
    pub has_unmetered: bool,
    /// `manual` or `budget`.
    #[cfg_attr(feature = "server", schemars(with = "Option<String>"))]
    pub pause_reason: Option<PauseReason>,
    /// When its latest run was queued.
    pub last_heartbeat_at: Option<Time>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Output!)]
pub struct AgentDetail {
    #[serde(flatten)]
    pub agent: Agent,
    /// Its manager first.
    pub chain_of_command: Vec<Manager>,
    pub access: AgentAccess,
    /// The approval that hired it, if you can read it.
    pub hire_approval_id: Option<ApprovalId>,
    /// What would make a run fail, or what it would pass over, under this server's limits.
    pub launch_warnings: Vec<String>,
}

#[apply(Output!)]
pub struct Manager {
    pub id: AgentId,
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
}

#[apply(Output!)]
pub struct AgentAccess {
    pub can_assign_tasks: bool,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::AgentAccessFields,
}

#[apply(Output!)]
pub struct OrgNode {
    pub id: AgentId,
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub status: AgentStatus,
    pub reports: Vec<OrgNode>,
}

/// An agent without its settings, for the page that lists them all.
#[apply(Output!)]
pub struct RosterEntry {
    pub id: AgentId,
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub status: AgentStatus,
    pub reports_to: Option<AgentId>,
    pub revision_number: i32,
    pub budget_monthly_cents: i32,
    pub spent_monthly_cents: Money,
    /// True if some of this month's calls have no price, and so are not in that amount.
    pub has_unmetered: bool,
    pub last_run_at: Option<Time>,
    /// For the `acp` adapter, its engine or its command. Like `model`, it is null when an agent asks.
    pub engine: Option<String>,
    pub model: Option<String>,
}

#[apply(Output!)]
#[derive(Copy)]
pub struct Permissions {
    pub can_create_agents: bool,
    pub can_assign_tasks: bool,
}

#[apply(Input!)]
pub struct ListAgents {
    pub company_id: CompanyId,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListAgents {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

/// Names one agent. `companyId` tells apart equal `urlKey`s in several of your companies.
#[apply(Input!)]
pub struct AgentPath {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
}

impl From<AgentId> for AgentPath {
    fn from(id: AgentId) -> Self {
        Self {
            id: id.into(),
            company_id: None,
        }
    }
}

#[apply(Input!)]
pub struct GetOwnAgent {}

#[apply(Input!)]
pub struct GetOrg {
    pub company_id: CompanyId,
}
