//! Format 1 of the database stored named secrets in clear. This encrypts them, once, wherever a configuration is kept.

use foldback_model::{AgentId, ApiResult};
use serde_json::Value;
use sqlx::PgConnection;

use super::named_secrets::SEALED_PREFIX;
use super::{secret_merging, secrets};
use crate::kernel::{SecretKey, Service};

const ALLOW_REWRITING: &str = "LOCK agents IN EXCLUSIVE MODE;
    ALTER TABLE agent_config_revisions DISABLE TRIGGER agent_config_revisions_stand";
const FORBID_REWRITING: &str = "SET CONSTRAINTS ALL IMMEDIATE;
    ALTER TABLE agent_config_revisions ENABLE TRIGGER agent_config_revisions_stand";

pub async fn encrypt_named_secrets(service: &Service) -> ApiResult<()> {
    let key = service.settings.secret_key.as_ref();
    let key = key.ok_or_else(SecretKey::absent)?;
    let mut tx = service.pool.begin().await?;
    let pending = sqlx::query!("DELETE FROM pending_upgrades WHERE name = 'encrypt_named_secrets'")
        .execute(&mut *tx)
        .await?;
    if pending.rows_affected() == 0 {
        return Ok(());
    }
    sqlx::raw_sql(ALLOW_REWRITING).execute(&mut *tx).await?;
    let agent_ids = sqlx::query_scalar!("SELECT id FROM agents")
        .fetch_all(&mut *tx)
        .await?;
    for agent_id in agent_ids {
        encrypt_configs_of(&mut tx, agent_id, key).await?;
    }
    sqlx::raw_sql(FORBID_REWRITING).execute(&mut *tx).await?;
    Ok(tx.commit().await?)
}

async fn encrypt_configs_of(
    db: &mut PgConnection,
    agent_id: AgentId,
    key: &SecretKey,
) -> ApiResult<()> {
    let configs = sqlx::query_scalar!(
        r#"SELECT after_snapshot AS "config!" FROM agent_config_revisions WHERE agent_id = $1
           UNION SELECT before_snapshot FROM agent_config_revisions WHERE agent_id = $1
           UNION SELECT steering FROM agent_trust WHERE agent_id = $1
           UNION SELECT payload FROM approvals WHERE hired_agent_id = $1"#,
        agent_id as _,
    )
    .fetch_all(&mut *db)
    .await?;
    for clear in configs {
        let sealed = with_named_secrets_sealed(&clear, agent_id, key);
        if sealed == clear {
            continue;
        }
        key.claim_database(&mut *db).await?;
        let masked = secrets::masked_snapshot(sealed.clone());
        sqlx::query_file!(
            "src/domains/agents/replace_stored_config.sql",
            agent_id as _,
            clear,
            sealed,
            masked
        )
        .execute(&mut *db)
        .await?;
    }
    Ok(())
}

fn with_named_secrets_sealed(config: &Value, agent_id: AgentId, key: &SecretKey) -> Value {
    let mut seal_once = |name: &str, secret: &str| match secret.strip_prefix(SEALED_PREFIX) {
        Some(sealed) if key.open(agent_id, name, sealed).is_some() => Ok(sealed.into()),
        _ => key.seal(agent_id, name, secret),
    };
    let mut sealed_config = config.clone();
    for field in secrets::SETTINGS_FIELDS {
        let Some(clear) = config.get(field) else {
            continue;
        };
        // The settings are treated as a patch to an agent that has none.
        let mut sealed = clear.clone();
        let outcome =
            secret_merging::seal_named(&mut sealed, clear, &Value::Null, "", false, &mut seal_once);
        // It fails on an old setting that is literally the mask, which holds nothing to protect.
        if outcome.is_ok() {
            sealed_config[field] = sealed;
        }
    }
    sealed_config
}
