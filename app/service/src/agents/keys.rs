//! Keys with which an agent acts for one person: whoever made the key.

use foldback_model::{
    AgentKey, ApiError, ApiResult, CreateAgentKey, Done, KeyScope, KeyScopeKind, ListAgentKeys,
    NewAgentKey, RevokeAgentKey,
};
use serde_json::json;

use super::{AgentRecord, lifecycle};
use crate::access::{Lock, Need};
use crate::paging::{Age, Window};
use crate::{Caller, Page, idempotency, tokens};

pub async fn create_agent_key(caller: &Caller, input: CreateAgentKey) -> ApiResult<NewAgentKey> {
    let (_, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let mut change = caller
        .change(agent.company_id, Lock::Shared, Need::Board)
        .await?;
    lifecycle::require_working(&AgentRecord::load(&mut change, agent.id).await?)?;
    let claim = idempotency::claim(
        &mut change.tx,
        caller,
        ("agent_key", agent.id),
        &input.idempotency_key,
        &input,
    )
    .await?;
    let token = tokens::generate(tokens::AGENT_KEY_PREFIX)?;
    let key = sqlx::query_as!(
        AgentKey,
        "INSERT INTO agent_keys (id, company_id, agent_id, token_hash, name, responsible_user_id)
         VALUES ($1, $2, $3, $4, $5, $6)
         RETURNING id, agent_id, name, responsible_user_id, created_at, last_used_at, revoked_at",
        claim.unrepeatable()?,
        agent.company_id,
        agent.id,
        tokens::digest(&token),
        input.name.as_deref().unwrap_or("Agent key"),
        caller.user_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    change.audit("agent.key_created", agent.id, json!({ "keyId": key.id }));
    change.commit().await?;
    Ok(NewAgentKey {
        key,
        scope: KeyScope {
            kind: KeyScopeKind::Standard,
        },
        token,
    })
}

pub async fn list_agent_keys(caller: &Caller, input: ListAgentKeys) -> ApiResult<Page<AgentKey>> {
    let (member, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    member.require(Need::Person)?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let keys = sqlx::query_as!(
        AgentKey,
        "SELECT id, agent_id, name, responsible_user_id, created_at, last_used_at, revoked_at FROM agent_keys
         WHERE agent_id = $1 AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5",
        agent.id,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(keys, |key| Age::new(key.created_at, key.id)))
}

pub async fn revoke_agent_key(caller: &Caller, input: RevokeAgentKey) -> ApiResult<Done> {
    let (_, agent) = AgentRecord::resolve(caller, &input.id, input.company_id).await?;
    let mut change = caller
        .change(agent.company_id, Lock::Exclusive, Need::Person)
        .await?;
    let acts_for = sqlx::query_scalar!(
        "UPDATE agent_keys SET revoked_at = now() WHERE id = $1 AND agent_id = $2 AND revoked_at IS NULL
         RETURNING responsible_user_id",
        input.key_id,
        agent.id,
    )
    .fetch_optional(&mut *change.tx)
    .await?
    .ok_or_else(|| ApiError::not_found("Key"))?;
    if acts_for != caller.user_id() {
        change.member.require(Need::Admin)?;
    }
    change.audit(
        "agent.key_revoked",
        agent.id,
        json!({ "keyId": input.key_id }),
    );
    change.commit().await?;
    Ok(Done::OK)
}
