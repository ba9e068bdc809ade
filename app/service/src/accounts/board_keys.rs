//! Keys that act as a person, in all of their companies.

use chrono::{TimeDelta, Utc};
use foldback_model::{
    ApiError, ApiResult, BoardKey, CreateBoardKey, Done, ErrorCode, ListBoardKeys, NewBoardKey,
    RevokeBoardKey, RevokeCurrentKey, Time,
};
use sqlx::PgConnection;
use uuid::Uuid;

use crate::audit::{self, Actor};
use crate::paging::{Age, Window};
use crate::{Caller, Credential, Page, idempotency, tokens};

pub(super) struct Key<'a> {
    pub id: Uuid,
    pub name: &'a str,
    pub expires_at: Option<Time>,
}

pub(super) fn default_end() -> Time {
    Utc::now() + TimeDelta::days(90)
}

pub async fn create_board_key(caller: &Caller, input: CreateBoardKey) -> ApiResult<NewBoardKey> {
    let user = caller.person()?;
    let mut expires_at = Some(default_end());
    input.expires_at.apply(&mut expires_at, |end| Some(end.0));
    if expires_at.is_some_and(|end| end <= Utc::now()) {
        return Err(ErrorCode::TimeInPast.because("expiresAt must be in the future"));
    }
    let mut tx = caller.pool().begin().await?;
    let claim = idempotency::claim(
        &mut tx,
        caller,
        ("board_key", Uuid::nil()),
        &input.idempotency_key,
        &input,
    )
    .await?;
    let name = input.name.as_deref().unwrap_or("Board key");
    let key = mint(
        &mut tx,
        Actor::User(&user.id),
        &user.id,
        Key {
            id: claim.unrepeatable()?,
            name,
            expires_at,
        },
    )
    .await?;
    tx.commit().await?;
    Ok(key)
}

pub(super) async fn mint(
    db: &mut PgConnection,
    actor: Actor<'_>,
    user_id: &str,
    key: Key<'_>,
) -> ApiResult<NewBoardKey> {
    let token = tokens::generate(tokens::BOARD_KEY_PREFIX)?;
    Ok(NewBoardKey {
        key: store(db, actor, user_id, key, &tokens::digest(&token)).await?,
        token,
    })
}

pub(super) async fn store(
    db: &mut PgConnection,
    actor: Actor<'_>,
    user_id: &str,
    Key {
        id,
        name,
        expires_at,
    }: Key<'_>,
    token_hash: &[u8],
) -> ApiResult<BoardKey> {
    let key = sqlx::query_as!(
        BoardKey,
        "INSERT INTO board_keys (id, token_hash, user_id, name, expires_at) VALUES ($1, $2, $3, $4, $5)
         RETURNING id, name, created_at, expires_at, last_used_at, revoked_at",
        id,
        token_hash,
        user_id,
        name,
        expires_at,
    )
    .fetch_one(&mut *db)
    .await?;
    audit::record_for_account(db, actor, user_id, "board_key.created", &id.to_string()).await?;
    Ok(key)
}

pub async fn list_board_keys(caller: &Caller, input: ListBoardKeys) -> ApiResult<Page<BoardKey>> {
    let user = caller.person()?;
    let window = Window::newest(input.limit, input.offset, &input.cursor)?;
    let keys = sqlx::query_as!(
        BoardKey,
        "SELECT id, name, created_at, expires_at, last_used_at, revoked_at FROM board_keys
         WHERE user_id = $1 AND (created_at, id) < ($2, $3) ORDER BY created_at DESC, id DESC LIMIT $4 OFFSET $5",
        user.id,
        window.after.time(),
        window.after.id(),
        window.fetch,
        window.offset,
    )
    .fetch_all(caller.pool())
    .await?;
    Ok(window.page(keys, |key| Age::new(key.created_at, key.id)))
}

pub async fn revoke_board_key(caller: &Caller, input: RevokeBoardKey) -> ApiResult<Done> {
    let user = caller.person()?;
    let mut tx = caller.pool().begin().await?;
    let id = sqlx::query_scalar!(
        "UPDATE board_keys SET revoked_at = now() WHERE id = $1 AND user_id = $2 AND revoked_at IS NULL RETURNING id",
        input.key_id,
        user.id,
    )
    .fetch_optional(&mut *tx)
    .await?
    .ok_or_else(|| ApiError::not_found("Key"))?;
    audit::record_for_account(
        &mut tx,
        Actor::User(&user.id),
        &user.id,
        "board_key.revoked",
        &id.to_string(),
    )
    .await?;
    tx.commit().await?;
    Ok(Done::OK)
}

pub async fn revoke_current_key(caller: &Caller, _: RevokeCurrentKey) -> ApiResult<Done> {
    caller.person()?;
    match caller.credential() {
        Credential::BoardKey(key_id) => revoke_board_key(caller, RevokeBoardKey { key_id }).await,
        _ => Err(ErrorCode::Unsupported
            .because("This request was made with a session, not with a board key")),
    }
}
