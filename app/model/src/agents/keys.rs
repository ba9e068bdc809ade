//! API keys for agents.

use crate::{
    AgentId, CompanyId, Cursor, IdempotencyKey, KeyId, KeyRef, Limit, Name, Offset, Time, paperclip,
};
use macro_rules_attribute::apply;

#[apply(Output!)]
pub struct AgentKey {
    pub id: KeyId,
    pub agent_id: AgentId,
    pub name: String,
    /// The person whom the agent acts for with this key.
    pub responsible_user_id: String,
    pub created_at: Time,
    pub last_used_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

#[apply(Output!)]
pub struct NewAgentKey {
    #[serde(flatten)]
    pub key: AgentKey,
    #[serde(flatten, skip_deserializing)]
    pub paperclip: paperclip::NewAgentKeyFields,
    /// Shown only now.
    pub token: String,
}

#[apply(Input!)]
pub struct KeyScope {
    pub kind: KeyScopeKind,
}

choice! {
    KeyScopeKind {
        Standard = "standard" "Standard",
    }
}

#[apply(Input!)]
pub struct CreateAgentKey {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub name: Option<Name>,
    pub scope: Option<KeyScope>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListAgentKeys {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct RevokeAgentKey {
    pub id: KeyRef,
    pub company_id: Option<CompanyId>,
    pub key_id: KeyId,
}
