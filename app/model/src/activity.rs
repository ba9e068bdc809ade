//! The activity feed, and the socket that delivers it as it happens.

use macro_rules_attribute::apply;
use serde_json::Value;
use uuid::Uuid;

use crate::{ActorType, Cursor, Limit, Name, Offset, Subject, Time, Token};

/// How many ids a socket may watch.
pub const MAX_WATCHED: usize = 2000;

/// A change to something that you can read now.
#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct Activity {
    pub id: Uuid,
    pub company_id: Uuid,
    pub actor_type: ActorType,
    pub actor_id: String,
    /// The acting agent.
    pub agent_id: Option<Uuid>,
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
#[derive(Default)]
pub struct ListActivity {
    pub company_id: Uuid,
    /// Only what this agent did.
    pub agent_id: Option<Uuid>,
    /// `issue`, `project`, `approval`, `agent`, `member` or `company`.
    pub entity_type: Option<Name>,
    /// An id, or a task's identifier.
    pub entity_id: Option<Name>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct OpenSocket {
    pub company_id: Uuid,
    /// A key, for a client that cannot send `Authorization`.
    pub token: Option<Token>,
}

/// What the socket sends.
#[apply(Output!)]
pub struct Frame {
    pub id: Uuid,
    pub company_id: Uuid,
    pub r#type: String,
    pub created_at: Time,
    pub payload: Value,
}

/// What a client may send: the records that it shows. It gets `access.lost` when it no longer reads one.
#[apply(Input!)]
pub struct Watch {
    pub watch: Vec<Uuid>,
}
