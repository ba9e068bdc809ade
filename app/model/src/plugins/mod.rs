//! Registering plugins.

use macro_rules_attribute::apply;

use crate::{CompanyId, IdempotencyKey, Name, PluginId, Time};

choice! {
    Capability {
        Read = "issues.read" "Read open tasks",
        Write = "issues.write" "Create, change and comment on open tasks",
    }
}

#[apply(Output!)]
pub struct Plugin {
    pub id: PluginId,
    pub company_id: CompanyId,
    pub name: String,
    /// What stands for it where a record names a user.
    pub principal_id: String,
    pub capabilities: Vec<Capability>,
    pub enabled: bool,
    pub last_used_at: Option<Time>,
    pub created_at: Time,
}

#[apply(Output!)]
pub struct PluginWithToken {
    #[serde(flatten)]
    pub plugin: Plugin,
    /// Shown only now.
    pub token: String,
}

#[apply(Input!)]
pub struct RegisterPlugin {
    pub company_id: CompanyId,
    pub name: Name,
    pub capabilities: Vec<Capability>,
    pub idempotency_key: Option<IdempotencyKey>,
}

#[apply(Input!)]
pub struct UpdatePlugin {
    pub id: PluginId,
    pub capabilities: Option<Vec<Capability>>,
    pub enabled: Option<bool>,
}
