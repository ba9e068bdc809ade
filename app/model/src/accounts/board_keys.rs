//! API keys for people.

use macro_rules_attribute::apply;

use crate::{Cursor, IdempotencyKey, KeyId, Limit, Moment, Name, Offset, Patch, Time};

#[apply(Output!)]
pub struct BoardKey {
    pub id: KeyId,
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
    pub key_id: KeyId,
}
