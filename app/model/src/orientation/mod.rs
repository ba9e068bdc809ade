//! What a model cannot know unless it is told: who it is, and what it may hire with.

use macro_rules_attribute::apply;

use crate::accounts::User;
use crate::agents::{AgentRole, AgentStatus, Engine, Permissions};
use crate::companies::Role;
use crate::connections::Provider;
use crate::issues::IssueEdge;
use crate::runs::Reach;
use crate::{AgentId, CompanyId, ConnectionId, RunId};

#[apply(Output!)]
pub struct Identity {
    /// Null if a person is calling.
    pub agent: Option<OwnAgent>,
    pub company: OwnCompany,
    /// The caller, or the person whom the agent acts for.
    pub person: OwnPerson,
    /// Null outside a run.
    pub run: Option<OwnRun>,
    /// The task that the run works on.
    pub task: Option<IssueEdge>,
    /// Whether the caller is contained. A run's `reach` says how far.
    pub contained: bool,
}

#[apply(Output!)]
pub struct OwnAgent {
    pub id: AgentId,
    pub name: String,
    pub role: AgentRole,
    pub title: Option<String>,
    pub status: AgentStatus,
    pub reports_to: Option<AgentId>,
    pub permissions: Permissions,
}

#[apply(Output!)]
pub struct OwnCompany {
    pub id: CompanyId,
    pub name: String,
    pub issue_prefix: String,
}

#[apply(Output!)]
pub struct OwnPerson {
    #[serde(flatten)]
    pub user: User,
    pub role: Role,
}

#[apply(Output!)]
pub struct OwnRun {
    pub id: RunId,
    pub wake_reason: String,
    pub reach: Reach,
}

#[apply(Output!)]
pub struct HiringOptions {
    /// Whether a hire waits for the board.
    pub needs_approval: bool,
    /// The installed engines, for `adapterConfig.engine`.
    pub engines: Vec<EngineOption>,
    /// For `adapterConfig.connectionId`.
    pub connections: Vec<ConnectionOption>,
    /// The operator's commands, for `adapterConfig.command`.
    pub commands: Vec<String>,
}

#[apply(Output!)]
pub struct EngineOption {
    pub engine: Engine,
    /// Its connection must have one of these.
    pub providers: Vec<Provider>,
}

#[apply(Output!)]
pub struct ConnectionOption {
    pub id: ConnectionId,
    pub name: String,
    pub provider: Provider,
    /// The models that have a price. Under a budget, no other can be called.
    pub priced_models: Vec<String>,
}
