//! Whether a person trusts what an agent does with the work that they gave it.

use macro_rules_attribute::apply;

use crate::agents::{FieldChange, RevisionNumber};
use crate::{AgentId, CompanyId, ConfigRevisionId, IssueRef, KeyRef, Time};

#[apply(Input!)]
pub struct GetTrust {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// A task that you manage and mean to share with the agent.
    pub issue_id: Option<IssueRef>,
}

#[apply(Input!)]
pub struct ConfirmTrust {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    /// The revision that you looked at. It is 409 if the steering has changed since.
    pub revision_number: RevisionNumber,
}

/// An agent's steering is its adapter, its settings other than `heartbeat`, and its `capabilities`.
#[apply(Output!)]
pub struct AgentTrust {
    pub agent_id: AgentId,
    pub revision_number: i32,
    /// Whether you have never given it private work.
    pub first_use: bool,
    /// Whether a change waits for you. The agent's access that you sponsor or manage is suspended meanwhile.
    pub suspended: bool,
    /// How the steering differs from the trusted one.
    pub changes: Vec<FieldChange>,
    /// The revision to roll back to.
    pub trusted_revision_id: Option<ConfigRevisionId>,
    pub last_change: SteeringChange,
    /// With `issueId`: whether the person behind the last change can read that task.
    pub last_changer_can_read: Option<bool>,
}

#[apply(Output!)]
pub struct SteeringChange {
    pub agent_id: AgentId,
    pub revision_number: i32,
    /// Who made it, or whom the agent that made it acted for.
    pub user_id: Option<String>,
    pub changed_by_agent_id: Option<AgentId>,
    pub created_at: Time,
}
