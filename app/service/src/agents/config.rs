//! Works out the configuration that a request asks for.

use foldback_model::{AgentConfig, ApiResult, Choice, ErrorCode, RequestedPermissions, UpdateAgent};
use serde_json::Value;
use uuid::Uuid;

use super::secrets;
use crate::Caller;
use crate::access::Change;

/// Everything but `status` and `permissions`, which are not for every caller to apply.
pub(super) async fn edited(
    change: &mut Change,
    caller: &Caller,
    (agent_id, before): (Uuid, &AgentConfig),
    edit: &UpdateAgent,
) -> ApiResult<AgentConfig> {
    let mut next = before.clone();
    next.name = edit.name.as_deref().unwrap_or(&before.name).into();
    next.role = edit.role.unwrap_or(before.role);
    next.adapter_type = edit.adapter_type.map_or(&*before.adapter_type, |adapter| adapter.as_str()).into();
    next.budget_monthly_cents = edit.budget_monthly_cents.map_or(before.budget_monthly_cents, |cents| cents.get());
    edit.title.apply(&mut next.title, |title| Some(title.to_string()));
    edit.icon.apply(&mut next.icon, |icon| Some(icon.to_string()));
    edit.reports_to.apply(&mut next.reports_to, |id| Some(*id));
    edit.capabilities.apply(&mut next.capabilities, |text| text.content().map(Into::into));
    edit.metadata.apply(&mut next.metadata, |fields| Some(Value::Object(fields.clone())));

    let (key, mut used_key) = (caller.visitor().service.settings.secret_key.as_ref(), None);
    for (field, settings, patch, replace) in [
        ("adapterConfig", &mut next.adapter_config, &edit.adapter_config, edit.replace_adapter_config == Some(true)),
        ("runtimeConfig", &mut next.runtime_config, &edit.runtime_config, false),
    ] {
        let Some(patch) = patch else { continue };
        *settings = secrets::merge(field, settings, patch, replace, &mut |name, secret| {
            used_key = key;
            key.ok_or_else(|| ErrorCode::Unavailable.because("This server has no secret key"))?
                .seal(agent_id, name, secret)
        })?;
    }
    if let Some(key) = used_key {
        key.claim_database(change).await?;
    }
    Ok(next)
}

pub(super) fn grant(config: &mut AgentConfig, requested: RequestedPermissions) {
    let held = &mut config.permissions;
    held.can_create_agents = requested.can_create_agents.unwrap_or(held.can_create_agents);
    held.can_assign_tasks = requested.can_assign_tasks.unwrap_or(held.can_assign_tasks);
}
