//! API keys for people and for agents.

use macro_rules_attribute::apply;
use uuid::Uuid;

use crate::{Cursor, IdempotencyKey, KeyRef, Limit, Moment, Name, Offset, Patch, Time};

#[apply(Output!)]
pub struct BoardKey {
    pub id: Uuid,
    pub name: String,
    pub created_at: Time,
    pub expires_at: Option<Time>,
    pub last_used_at: Option<Time>,
    pub revoked_at: Option<Time>,
}

#[apply(Output!)]
pub struct NewBoardKey {
    #[serde(flatten)]
    pub key: BoardKey,
    /// Shown only now.
    pub token: String,
}

#[apply(Input!)]
#[derive(Default)]
pub struct CreateBoardKey {
    pub name: Option<Name>,
    /// Left out, the key lasts 90 days; `null` means no end.
    #[serde(default, skip_serializing_if = "Patch::is_keep")]
    pub expires_at: Patch<Moment>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
#[derive(Default)]
pub struct ListBoardKeys {
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct RevokeBoardKey {
    pub key_id: Uuid,
}

#[apply(Output!)]
pub struct AgentKey {
    pub id: Uuid,
    pub agent_id: Uuid,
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
    pub scope: KeyScope,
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
    pub company_id: Option<Uuid>,
    pub name: Option<Name>,
    pub scope: Option<KeyScope>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct ListAgentKeys {
    pub id: KeyRef,
    pub company_id: Option<Uuid>,
    pub limit: Option<Limit>,
    pub offset: Option<Offset>,
    pub cursor: Option<Cursor>,
}

#[apply(Input!)]
pub struct RevokeAgentKey {
    pub id: KeyRef,
    pub company_id: Option<Uuid>,
    pub key_id: Uuid,
}
