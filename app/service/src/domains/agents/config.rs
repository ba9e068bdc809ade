//! Works out the configuration that a request asks for.

use foldback_model::agents::{AgentConfig, RequestedPermissions, UpdateAgent};
use foldback_model::{ApiResult, Choice};
use serde_json::{Value, json};

use super::{AgentRecord, secret_merging, secrets, validate};
use crate::kernel::{Caller, Change, SecretKey};

/// What the `adapterConfig` and `runtimeConfig` of a request do to the stored ones.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SentSettings {
    Merge,
    Replace,
}

/// Applies everything but `status` and `permissions`, which are not for every caller to set.
pub(super) async fn edited(
    change: &mut Change,
    caller: &Caller,
    agent: &AgentRecord,
    edit: &UpdateAgent,
    sent_settings: SentSettings,
) -> ApiResult<AgentConfig> {
    let mut next = agent.config.clone();
    edit_plain_fields(&mut next, edit);

    let key = caller.settings().secret_key.as_ref();
    let mut used_key = None;
    let mut seal = |name: &str, secret: &str| {
        used_key = key;
        let key = key.ok_or_else(SecretKey::absent)?;
        key.seal(agent.id, name, secret)
    };
    edit_settings(&mut next, edit, sent_settings, &mut seal)?;
    if let Some(key) = used_key {
        key.claim_database(&mut *change.tx).await?;
    }
    Ok(next)
}

/// Where the secrets stand that this edit would drop. No clear text is encrypted, so the answer cannot confirm a guess.
pub(super) fn dropped_secrets(
    config: &AgentConfig,
    edit: &UpdateAgent,
) -> ApiResult<Vec<Vec<String>>> {
    let mut next = config.clone();
    let mut discard = |_: &str, _: &str| Ok(String::new());
    edit_settings(&mut next, edit, SentSettings::Merge, &mut discard)?;
    let before = secrets::paths_in(config);
    let after = secrets::paths_in(&next);
    Ok(before.difference(&after).cloned().collect())
}

fn edit_plain_fields(config: &mut AgentConfig, edit: &UpdateAgent) {
    if let Some(name) = &edit.name {
        config.name = name.to_string();
    }
    if let Some(role) = edit.role {
        config.role = role;
    }
    if let Some(adapter) = edit.adapter_type {
        config.adapter_type = adapter.as_str().into();
    }
    if let Some(cents) = edit.budget_monthly_cents {
        config.budget_monthly_cents = cents.get();
    }
    edit.title
        .apply(&mut config.title, |title| Some(title.to_string()));
    edit.icon
        .apply(&mut config.icon, |icon| Some(icon.to_string()));
    edit.reports_to
        .apply(&mut config.reports_to, |id| Some(*id));
    edit.capabilities.apply(&mut config.capabilities, |text| {
        text.content().map(Into::into)
    });
    edit.metadata.apply(&mut config.metadata, |fields| {
        Some(Value::Object(fields.clone()))
    });
}

/// The two kinds of settings are merged as one document, so that an error's path starts with the field's name.
fn edit_settings(
    config: &mut AgentConfig,
    edit: &UpdateAgent,
    sent_settings: SentSettings,
    seal: secret_merging::Seal<'_>,
) -> ApiResult<()> {
    let stored =
        json!({ "adapterConfig": config.adapter_config, "runtimeConfig": config.runtime_config });
    let replaces_both = sent_settings == SentSettings::Replace;
    let mut base = stored.clone();
    let mut patch = json!({});
    if let Some(sent) = &edit.adapter_config {
        patch["adapterConfig"] = json!(sent);
        if replaces_both || edit.replace_adapter_config == Some(true) {
            base["adapterConfig"] = json!({});
        }
    }
    if let Some(sent) = &edit.runtime_config {
        patch["runtimeConfig"] = json!(sent);
        if replaces_both {
            base["runtimeConfig"] = json!({});
        }
    }
    validate::check_address(&patch)?;

    let mut merged = secret_merging::merge(&stored, base, patch, seal)?;
    config.adapter_config = merged["adapterConfig"].take();
    config.runtime_config = merged["runtimeConfig"].take();
    Ok(())
}

pub(super) fn grant(config: &mut AgentConfig, requested: RequestedPermissions) {
    if let Some(allowed) = requested.can_create_agents {
        config.permissions.can_create_agents = allowed;
    }
    if let Some(allowed) = requested.can_assign_tasks {
        config.permissions.can_assign_tasks = allowed;
    }
}
