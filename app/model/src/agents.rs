//! Agents, and how they are hired.

use macro_rules_attribute::apply;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::{Approval, Cents, Cursor, IdempotencyKey, KeyRef, Limit, Name, Note, Offset, Time};

pub type JsonObject = Map<String, Value>;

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
    AdapterType {
        Process = "process" "Process",
        Http = "http" "HTTP",
    }
}

#[apply(Output!)]
pub struct Agent {
    pub id: Uuid,
    pub company_id: Uuid,
    pub name: String,
    pub url_key: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub icon: Option<String>,
    pub status: AgentStatus,
    pub reports_to: Option<Uuid>,
    pub capabilities: Option<String>,
    pub adapter_type: String,
    /// Empty, like `runtimeConfig`, for an agent that is neither this one nor the CEO.
    pub adapter_config: Value,
    pub runtime_config: Value,
    pub budget_monthly_cents: i32,
    pub permissions: Permissions,
    pub metadata: Option<Value>,
    pub created_at: Time,
    pub updated_at: Time,
}

#[apply(Output!)]
#[derive(Copy)]
pub struct Permissions {
    pub can_create_agents: bool,
    pub can_assign_tasks: bool,
}

#[apply(Input!)]
#[derive(Copy, Default)]
pub struct RequestedPermissions {
    /// Defaults to true for a CEO only.
    pub can_create_agents: Option<bool>,
    /// Defaults to true.
    pub can_assign_tasks: Option<bool>,
}

#[apply(Input!)]
pub struct HireAgent {
    pub company_id: Uuid,
    pub name: Name,
    pub role: Option<AgentRole>,
    pub title: Option<Name>,
    pub icon: Option<Name>,
    pub reports_to: Option<Uuid>,
    pub capabilities: Option<Note>,
    pub adapter_type: Option<AdapterType>,
    pub adapter_config: Option<JsonObject>,
    pub runtime_config: Option<JsonObject>,
    pub budget_monthly_cents: Option<Cents>,
    pub permissions: Option<RequestedPermissions>,
    pub metadata: Option<JsonObject>,
    pub idempotency_key: Option<IdempotencyKey>,
}

impl HireAgent {
    pub fn named(company_id: Uuid, name: Name) -> Self {
        Self {
            company_id,
            name,
            role: None,
            title: None,
            icon: None,
            reports_to: None,
            capabilities: None,
            adapter_type: None,
            adapter_config: None,
            runtime_config: None,
            budget_monthly_cents: None,
            permissions: None,
            metadata: None,
            idempotency_key: None,
        }
    }
}

#[apply(Output!)]
pub struct Hire {
    pub agent: Agent,
    pub approval: Option<Approval>,
}

#[apply(Input!)]
#[derive(Default)]
pub struct ListAgents {
    pub company_id: Uuid,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct GetAgent {
    pub id: KeyRef,
    pub company_id: Option<Uuid>,
}

#[apply(Input!)]
pub struct GetOwnAgent {}
