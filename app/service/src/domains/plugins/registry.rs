//! Registering plugins, and changing what they may do.

use foldback_model::companies::GetCompany;
use foldback_model::plugins::{Capability, Plugin, PluginWithToken, RegisterPlugin, UpdatePlugin};
use foldback_model::{ApiError, ApiResult, CompanyId, ErrorCode, Event, PluginId, RecordPath};
use sqlx::PgExecutor;

use crate::kernel::tokens::{self, PLUGIN_TOKEN_PREFIX};
use crate::kernel::{Caller, Change, Lock, Permission, audit, idempotency, plugin_principal};

const NOUN: &str = "Plugin";
const MAX_PLUGINS: usize = 100;

pub async fn register_plugin(caller: &Caller, input: RegisterPlugin) -> ApiResult<PluginWithToken> {
    let mut change = caller
        .change(input.company_id, Lock::Exclusive, Permission::Admin)
        .await?;
    let scope = ("plugin", Some(input.company_id.uuid()));
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        scope,
        &input.idempotency_key,
        &input,
    )
    .await?;
    let id: PluginId = claim.unrepeatable()?;
    let existing = load(&mut *change.tx, input.company_id, None).await?;
    if existing.len() >= MAX_PLUGINS {
        return Err(
            ErrorCode::TooMany.because(format!("A company has at most {MAX_PLUGINS} plugins"))
        );
    }

    let token = tokens::generate(PLUGIN_TOKEN_PREFIX)?;
    insert(&mut change, id, &input, &token).await?;
    let plugin = find(&mut change, id).await?;
    change.emit(Event::PluginRegistered {
        id,
        capabilities: plugin.capabilities.clone(),
    });
    change.commit().await?;
    Ok(PluginWithToken { plugin, token })
}

/// A plugin also gets a user and an ended membership, so that records can name it where they name a person.
async fn insert(
    change: &mut Change,
    id: PluginId,
    input: &RegisterPlugin,
    token: &str,
) -> ApiResult<()> {
    sqlx::query!(
        "WITH principal AS (
             INSERT INTO users (id, email, name) VALUES ($3, $3, $4)
         ), membership AS (
             INSERT INTO memberships (company_id, user_id, role, removed_at) VALUES ($2, $3, 'viewer', now())
         )
         INSERT INTO plugins (id, company_id, principal_id, token_hash, can_read, can_write)
         VALUES ($1, $2, $3, $5, $6, $7)",
        id as _,
        input.company_id as _,
        plugin_principal(id),
        &*input.name,
        tokens::digest(token),
        input.capabilities.contains(&Capability::Read),
        input.capabilities.contains(&Capability::Write),
    )
    .execute(&mut *change.tx)
    .await?;
    Ok(())
}

pub async fn list_plugins(caller: &Caller, input: GetCompany) -> ApiResult<Vec<Plugin>> {
    let member = caller.member(input.company_id, Permission::Admin)?;
    load(caller.pool(), member.company_id(), None).await
}

pub async fn update_plugin(caller: &Caller, input: UpdatePlugin) -> ApiResult<Plugin> {
    let id = input.id;
    let mut change = change_plugin(caller, id).await?;
    let before = find(&mut change, id).await?;
    let capabilities = input.capabilities.as_ref().unwrap_or(&before.capabilities);
    sqlx::query!(
        "UPDATE plugins SET can_read = $2, can_write = $3, enabled = $4 WHERE id = $1",
        id as _,
        capabilities.contains(&Capability::Read),
        capabilities.contains(&Capability::Write),
        input.enabled.unwrap_or(before.enabled),
    )
    .execute(&mut *change.tx)
    .await?;

    let plugin = find(&mut change, id).await?;
    let fields = audit::field_names(&audit::differences(&before, &plugin));
    if fields.is_empty() {
        change.discard().await?;
        return Ok(plugin);
    }
    change.emit(Event::PluginUpdated { id, fields });
    change.commit().await?;
    Ok(plugin)
}

pub async fn rotate_plugin_token(
    caller: &Caller,
    input: RecordPath<PluginId>,
) -> ApiResult<PluginWithToken> {
    let id = input.id;
    let mut change = change_plugin(caller, id).await?;
    let token = tokens::generate(PLUGIN_TOKEN_PREFIX)?;
    sqlx::query!(
        "UPDATE plugins SET token_hash = $2 WHERE id = $1",
        id as _,
        tokens::digest(&token)
    )
    .execute(&mut *change.tx)
    .await?;
    let plugin = find(&mut change, id).await?;
    change.emit(Event::PluginTokenRotated { id });
    change.commit().await?;
    Ok(PluginWithToken { plugin, token })
}

async fn change_plugin(caller: &Caller, id: PluginId) -> ApiResult<Change> {
    let company_id = sqlx::query_scalar!("SELECT company_id FROM plugins WHERE id = $1", id as _)
        .fetch_optional(caller.pool())
        .await?;
    caller
        .change_holding(company_id, NOUN, Lock::Exclusive, Permission::Admin)
        .await
}

pub(super) async fn find(change: &mut Change, id: PluginId) -> ApiResult<Plugin> {
    let company_id = change.company_id();
    let mut found = load(&mut *change.tx, company_id, Some(id)).await?;
    found.pop().ok_or_else(|| ApiError::not_found(NOUN))
}

async fn load(
    db: impl PgExecutor<'_>,
    company_id: CompanyId,
    only: Option<PluginId>,
) -> ApiResult<Vec<Plugin>> {
    let rows = sqlx::query!(
        "SELECT p.id, name, principal_id, can_read, can_write, enabled, last_used_at, p.created_at
         FROM plugins p JOIN users u ON u.id = principal_id
         WHERE company_id = $1 AND p.id = coalesce($2, p.id) ORDER BY p.created_at",
        company_id as _,
        only as _,
    )
    .fetch_all(db)
    .await?;
    let plugins = rows.into_iter().map(|row| Plugin {
        id: row.id,
        company_id,
        name: row.name,
        principal_id: row.principal_id,
        capabilities: capabilities(row.can_read, row.can_write),
        enabled: row.enabled,
        last_used_at: row.last_used_at,
        created_at: row.created_at,
    });
    Ok(plugins.collect())
}

fn capabilities(can_read: bool, can_write: bool) -> Vec<Capability> {
    let mut capabilities = Vec::new();
    if can_read {
        capabilities.push(Capability::Read);
    }
    if can_write {
        capabilities.push(Capability::Write);
    }
    capabilities
}
