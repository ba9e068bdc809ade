//! The company-wide record of changes.

use macro_rules_attribute::apply;
use serde_json::Value;

use crate::{AuditEventId, CompanyId, Cursor, Limit, Name, Offset, Time};

choice! {
    ActorType in "actor_type" {
        User = "user" "Person",
        Agent = "agent" "Agent",
        System = "system" "System",
        Plugin = "plugin" "Plugin",
    }
}

#[apply(Output!)]
#[cfg_attr(feature = "server", derive(sqlx::FromRow))]
pub struct AuditEvent {
    pub id: AuditEventId,
    pub seq: i64,
    pub action: String,
    pub actor_type: ActorType,
    pub actor_id: String,
    pub responsible_user_id: Option<String>,
    pub entity_type: String,
    pub entity_id: String,
    /// The identifier of the task that was changed, if you can read that task.
    pub issue_identifier: Option<String>,
    /// Ids and field names, never text.
    pub details: Value,
    pub created_at: Time,
}

#[apply(Input!)]
pub struct ListAuditEvents {
    pub company_id: CompanyId,
    #[serde(default)]
    pub action: Vec<Name>,
    /// Ids, or the identifiers of tasks that you can read.
    #[serde(default)]
    pub entity_id: Vec<Name>,
    #[serde(default)]
    pub actor_id: Vec<Name>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

impl ListAuditEvents {
    pub fn of(company_id: CompanyId) -> Self {
        Self {
            company_id,
            action: Vec::new(),
            entity_id: Vec::new(),
            actor_id: Vec::new(),
            limit: None,
            offset: None,
            cursor: None,
        }
    }
}

/// The end of a company's hash chain. Saved elsewhere, it lets `foldback audit verify` detect a rewritten log.
#[apply(Output!)]
pub struct AuditHead {
    /// How many rows it covers. The latest second's may not be among them yet.
    pub rows: i64,
    pub hash: Option<String>,
}
