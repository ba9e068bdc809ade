//! The activity feed.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::audit::ActorType;
use crate::{AgentId, AuditEventId, CompanyId, Cursor, Limit, Name, Offset, Subject, Time};

/// A change to something that you can read now.
#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Activity {
    pub id: AuditEventId,
    pub company_id: CompanyId,
    pub actor_type: ActorType,
    pub actor_id: String,
    /// The acting agent.
    pub agent_id: Option<AgentId>,
    pub responsible_user_id: Option<String>,
    pub action: String,
    pub entity_type: String,
    pub entity_id: String,
    /// Ids and field names. For a task, also its `identifier` and `issueTitle` as they are now.
    pub details: Value,
    pub created_at: Time,
}

impl ActorType {
    /// None for the system.
    pub fn subject(self, actor_id: &str) -> Option<Subject> {
        match self {
            Self::User | Self::Plugin => Some(Subject::User(actor_id.into())),
            Self::Agent => actor_id.parse().ok().map(Subject::Agent),
            Self::System => None,
        }
    }
}

#[apply(Input!)]
pub struct ListActivity {
    pub company_id: CompanyId,
    /// Only what this agent did.
    pub agent_id: Option<AgentId>,
    /// `issue`, `project`, `approval`, `agent`, `label`, `goal`, `member` or `company`.
    pub entity_type: Option<Name>,
    /// An id, or a task's identifier.
    pub entity_id: Option<Name>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListActivity {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            agent_id: None,
            entity_type: None,
            entity_id: None,
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}
