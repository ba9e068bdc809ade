//! Works out the configuration that a request asks for.

use foldback_model::{AgentConfig, ApiResult, Choice, RequestedPermissions, UpdateAgent};
use serde_json::{Value, json};
use uuid::Uuid;

use super::secrets;
use crate::Caller;
use crate::access::Change;

/// Everything but `status` and `permissions`, which are not for every caller to apply.
/// With `whole`, the settings that are sent replace the stored ones instead of merging into them.
pub(super) async fn edited(
    change: &mut Change,
    caller: &Caller,
    (agent_id, before): (Uuid, &AgentConfig),
    edit: &UpdateAgent,
    whole: bool,
) -> ApiResult<AgentConfig> {
    let mut next = before.clone();
    next.name = edit.name.as_deref().unwrap_or(&before.name).into();
    next.role = edit.role.unwrap_or(before.role);
    next.adapter_type = edit
        .adapter_type
        .map_or(&*before.adapter_type, |adapter| adapter.as_str())
        .into();
    next.budget_monthly_cents = edit
        .budget_monthly_cents
        .map_or(before.budget_monthly_cents, |cents| cents.get());
    edit.title
        .apply(&mut next.title, |title| Some(title.to_string()));
    edit.icon
        .apply(&mut next.icon, |icon| Some(icon.to_string()));
    edit.reports_to.apply(&mut next.reports_to, |id| Some(*id));
    edit.capabilities.apply(&mut next.capabilities, |text| {
        text.content().map(Into::into)
    });
    edit.metadata.apply(&mut next.metadata, |fields| {
        Some(Value::Object(fields.clone()))
    });

    let stored =
        json!({ "adapterConfig": before.adapter_config, "runtimeConfig": before.runtime_config });
    let mut base = stored.clone();
    let mut patch = json!({});
    for (field, sent, replace) in [
        (
            "adapterConfig",
            &edit.adapter_config,
            whole || edit.replace_adapter_config == Some(true),
        ),
        ("runtimeConfig", &edit.runtime_config, whole),
    ] {
        if let Some(sent) = sent {
            patch[field] = json!(sent);
            base[field] = if replace {
                json!({})
            } else {
                base[field].take()
            };
        }
    }
    super::validate::check_address(&patch)?;
    let key = caller.settings().secret_key.as_ref();
    let mut used_key = None;
    let mut merged = secrets::merge(&stored, base, patch, &mut |name, secret| {
        used_key = key;
        key.ok_or_else(super::SecretKey::absent)?
            .seal(agent_id, name, secret)
    })?;
    (next.adapter_config, next.runtime_config) = (
        merged["adapterConfig"].take(),
        merged["runtimeConfig"].take(),
    );
    if let Some(key) = used_key {
        key.claim_database(&mut *change.tx).await?;
    }
    Ok(next)
}

pub(super) fn grant(config: &mut AgentConfig, requested: RequestedPermissions) {
    let held = &mut config.permissions;
    held.can_create_agents = requested
        .can_create_agents
        .unwrap_or(held.can_create_agents);
    held.can_assign_tasks = requested.can_assign_tasks.unwrap_or(held.can_assign_tasks);
}
