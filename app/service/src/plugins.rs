//! Registering plugins. What they may call is in [`crate::plugin_host`].

use foldback_model::{
    ApiError, ApiResult, Capability, ErrorCode, GetCompany, Plugin, PluginWithToken, RecordPath,
    RegisterPlugin, UpdatePlugin,
};
use serde_json::json;
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::access::{Change, Lock, Need, plugin_principal};
use crate::tokens::{self, PLUGIN_TOKEN_PREFIX};
use crate::{Caller, audit, idempotency};

const MAX_PLUGINS: usize = 100;

pub async fn register_plugin(caller: &Caller, input: RegisterPlugin) -> ApiResult<PluginWithToken> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Need::Admin)
        .await?;
    let id = idempotency::claim(
        &mut change.tx,
        caller,
        ("plugin", input.company_id),
        &input.idempotency_key,
        &input,
    )
    .await?
    .unrepeatable()?;
    if load(&mut *change.tx, input.company_id, None).await?.len() >= MAX_PLUGINS {
        return Err(
            ErrorCode::TooMany.because(format!("A company has at most {MAX_PLUGINS} plugins"))
        );
    }
    let token = tokens::generate(PLUGIN_TOKEN_PREFIX)?;
    sqlx::query!(
        "WITH named AS (INSERT INTO users (id, email, name) VALUES ($3, $3, $4)),
             known AS (INSERT INTO memberships (company_id, user_id, role, removed_at) VALUES ($2, $3, 'viewer', now()))
         INSERT INTO plugins (id, company_id, principal_id, token_hash, can_read, can_write) VALUES ($1, $2, $3, $5, $6, $7)",
        id,
        input.company_id,
        plugin_principal(id),
        &*input.name,
        tokens::digest(&token),
        input.capabilities.contains(&Capability::Read),
        input.capabilities.contains(&Capability::Write),
    )
    .execute(&mut *change.tx)
    .await?;
    let plugin = find(&mut change, id).await?;
    change.audit(
        "plugin.registered",
        id,
        json!({ "capabilities": plugin.capabilities }),
    );
    change.commit().await?;
    Ok(PluginWithToken { plugin, token })
}

pub async fn list_plugins(caller: &Caller, input: GetCompany) -> ApiResult<Vec<Plugin>> {
    load(
        caller.pool(),
        caller.member(input.company_id, Need::Admin)?.company_id(),
        None,
    )
    .await
}

pub async fn update_plugin(caller: &Caller, input: UpdatePlugin) -> ApiResult<Plugin> {
    let mut change = change_plugin(caller, input.id).await?;
    let before = find(&mut change, input.id).await?;
    let capabilities = input.capabilities.as_ref().unwrap_or(&before.capabilities);
    sqlx::query!(
        "UPDATE plugins SET can_read = $2, can_write = $3, enabled = $4 WHERE id = $1",
        input.id,
        capabilities.contains(&Capability::Read),
        capabilities.contains(&Capability::Write),
        input.enabled.unwrap_or(before.enabled),
    )
    .execute(&mut *change.tx)
    .await?;
    let plugin = find(&mut change, input.id).await?;
    let differences = audit::differences(&before, &plugin);
    if !differences.is_empty() {
        change.audit("plugin.updated", input.id, audit::field_names(&differences));
    }
    change.commit().await?;
    Ok(plugin)
}

pub async fn rotate_plugin_token(
    caller: &Caller,
    RecordPath { id }: RecordPath,
) -> ApiResult<PluginWithToken> {
    let mut change = change_plugin(caller, id).await?;
    let token = tokens::generate(PLUGIN_TOKEN_PREFIX)?;
    sqlx::query!(
        "UPDATE plugins SET token_hash = $2 WHERE id = $1",
        id,
        tokens::digest(&token)
    )
    .execute(&mut *change.tx)
    .await?;
    let plugin = find(&mut change, id).await?;
    change.audit("plugin.token_rotated", id, json!({}));
    change.commit().await?;
    Ok(PluginWithToken { plugin, token })
}

async fn change_plugin(caller: &Caller, id: Uuid) -> ApiResult<Change> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM plugins WHERE id = $1", id)
        .fetch_optional(caller.pool())
        .await?;
    caller
        .change_holding(company_id, "Plugin", Lock::Exclusive, Need::Admin)
        .await
}

pub(crate) async fn find(change: &mut Change, id: Uuid) -> ApiResult<Plugin> {
    load(&mut *change.tx, change.member.company_id(), Some(id))
        .await?
        .pop()
        .ok_or_else(|| ApiError::not_found("Plugin"))
}

async fn load(
    db: impl PgExecutor<'_>,
    company_id: Uuid,
    only: Option<Uuid>,
) -> ApiResult<Vec<Plugin>> {
    let rows = sqlx::query!(
        "SELECT p.id, name, principal_id, can_read, can_write, enabled, last_used_at, p.created_at
         FROM plugins p JOIN users u ON u.id = principal_id WHERE company_id = $1 AND p.id = coalesce($2, p.id) ORDER BY p.created_at",
        company_id,
        only,
    );
    let plugins = rows.map(|row| Plugin {
        id: row.id,
        company_id,
        name: row.name,
        principal_id: row.principal_id,
        capabilities: row
            .can_read
            .then_some(Capability::Read)
            .into_iter()
            .chain(row.can_write.then_some(Capability::Write))
            .collect(),
        enabled: row.enabled,
        last_used_at: row.last_used_at,
        created_at: row.created_at,
    });
    Ok(plugins.fetch_all(db).await?)
}
