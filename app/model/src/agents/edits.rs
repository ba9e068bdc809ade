//! Hiring and changing agents.

use macro_rules_attribute::apply;

use crate::agents::{AdapterType, Agent, AgentRole, AgentStatus, Reason, RevisionNumber};
use crate::approvals::Approval;
use crate::{
    AgentId, Cents, CompanyId, IdempotencyKey, IssueRef, JsonObject, KeyRef, Name, Note, Patch,
};

#[apply(Input!)]
#[derive(Copy, Default)]
pub struct RequestedPermissions {
    /// In a hire, defaults to true for a CEO only.
    pub can_create_agents: Option<bool>,
    /// In a hire, defaults to true.
    pub can_assign_tasks: Option<bool>,
}

#[apply(Input!)]
pub struct HireAgent {
    pub company_id: CompanyId,
    /// A name that is taken gets a number.
    pub name: Name,
    pub role: Option<AgentRole>,
    pub title: Option<Name>,
    pub icon: Option<Name>,
    pub reports_to: Option<AgentId>,
    pub capabilities: Option<Note>,
    pub adapter_type: Option<AdapterType>,
    /// Values under `env` and `headers` are secret.
    pub adapter_config: Option<JsonObject>,
    pub runtime_config: Option<JsonObject>,
    pub budget_monthly_cents: Option<Cents>,
    pub permissions: Option<RequestedPermissions>,
    pub metadata: Option<JsonObject>,
    /// Recorded in revision 1.
    pub reason: Option<Reason>,
    /// A task to link to the hire's approval. Only those who read every such task will read the approval.
    pub source_issue_id: Option<IssueRef>,
    pub source_issue_ids: Option<Vec<IssueRef>>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Output!)]
pub struct Hire {
    pub agent: Agent,
    pub approval: Option<Approval>,
}

#[apply(Input!)]
pub struct UpdateAgent {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub name: Option<Name>,
    pub role: Option<AgentRole>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub title: Patch<Name>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub icon: Patch<Name>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub reports_to: Patch<AgentId>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub capabilities: Patch<Note>,
    pub adapter_type: Option<AdapterType>,
    /// Merged as in RFC 7396. Changing `url` or `command` drops the secrets that are not sent again.
    pub adapter_config: Option<JsonObject>,
    /// True replaces `adapterConfig` instead of merging into it.
    pub replace_adapter_config: Option<bool>,
    /// Merged as in RFC 7396.
    pub runtime_config: Option<JsonObject>,
    pub budget_monthly_cents: Option<Cents>,
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub metadata: Patch<JsonObject>,
    /// Not part of the configuration, so it makes no revision.
    pub status: Option<AgentStatus>,
    /// Refused: permissions have a route of their own.
    pub permissions: Option<RequestedPermissions>,
    pub reason: Option<Reason>,
    /// Refuses the change if the agent has moved on from this revision.
    pub expected_revision: Option<RevisionNumber>,
}

#[apply(Output!)]
pub struct DroppedSecrets {
    /// Such as `["adapterConfig", "env", "TOKEN"]`.
    pub paths: Vec<Vec<String>>,
}

#[apply(Input!)]
pub struct UpdatePermissions {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub can_create_agents: Option<bool>,
    pub can_assign_tasks: Option<bool>,
    pub reason: Option<Reason>,
    pub expected_revision: Option<RevisionNumber>,
}

impl UpdateAgent {
    /// Changes nothing.
    pub fn of(id: AgentId) -> Self {
        Self {
            id: id.into(),
            company_id: None,
            name: None,
            role: None,
            title: Patch::Keep,
            icon: Patch::Keep,
            reports_to: Patch::Keep,
            capabilities: Patch::Keep,
            adapter_type: None,
            adapter_config: None,
            replace_adapter_config: None,
            runtime_config: None,
            budget_monthly_cents: None,
            metadata: Patch::Keep,
            status: None,
            permissions: None,
            reason: None,
            expected_revision: None,
        }
    }
}
