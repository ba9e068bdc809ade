//! One-time links with which someone chooses a password. Only the operator's commands make them.

use foldback_model::{ApiError, ApiResult, Email, ErrorCode, SetPassword, SignedIn, User};
use sqlx::PgConnection;

use super::{WithSession, passwords, sessions};
use crate::audit::{self, Actor};
use crate::{Service, Visitor, tokens};

/// Returns the path of a link that resets an account. It replaces any earlier link. The present password and keys work
/// until it is used.
pub async fn new_password_link(service: &Service, email: &Email) -> ApiResult<String> {
    let mut tx = service.pool.begin().await?;
    let id = sqlx::query_scalar!(
        "SELECT id FROM users WHERE email = $1 AND NOT is_plugin(id)",
        &**email
    );
    let id = id
        .fetch_optional(&mut *tx)
        .await?
        .ok_or_else(|| ApiError::not_found("Account"))?;
    let path = password_link(&mut tx, &id, true).await?;
    tx.commit().await?;
    Ok(path)
}

/// With `resets`, using the link also ends the account's keys.
pub(crate) async fn password_link(
    db: &mut PgConnection,
    user_id: &str,
    resets: bool,
) -> ApiResult<String> {
    let token = tokens::generate("")?;
    sqlx::query!(
        "INSERT INTO password_links VALUES ($1, $2, now() + interval '14 days', $3)
         ON CONFLICT (user_id) DO UPDATE SET token_hash = excluded.token_hash, expires_at = excluded.expires_at, resets = $3",
        user_id,
        tokens::digest(&token),
        resets,
    )
    .execute(&mut *db)
    .await?;
    audit::record_for_account(
        db,
        Actor::Operator,
        user_id,
        "user.password_link_created",
        user_id,
    )
    .await?;
    Ok(format!("/password/{token}"))
}

pub async fn set_password(
    visitor: &Visitor,
    input: SetPassword,
) -> ApiResult<WithSession<SignedIn>> {
    let mut tx = visitor.service.pool.begin().await?;
    let user = sqlx::query_as!(
        User,
        // Whoever had the old password may have made keys with it.
        "WITH link AS (
             DELETE FROM password_links WHERE token_hash = $1 AND expires_at > now() RETURNING user_id, resets
         ), board AS (
             UPDATE board_keys SET revoked_at = now() WHERE revoked_at IS NULL AND user_id = (SELECT user_id FROM link WHERE resets)
         ), agents AS (
             UPDATE agent_keys SET revoked_at = now() WHERE revoked_at IS NULL AND responsible_user_id = (SELECT user_id FROM link WHERE resets)
         )
         SELECT id, name, email FROM users JOIN link ON user_id = id",
        tokens::digest(&input.token),
    );
    let dead = || {
        ErrorCode::NotFound
            .because("This link is unknown, used or expired. Ask the operator for another.")
    };
    let user = user.fetch_optional(&mut *tx).await?.ok_or_else(dead)?;
    let hash = passwords::hash(&visitor.service, &input.password).await?;
    sessions::replace_password(&mut tx, &user.id, &hash, None).await?;
    let session = sessions::open(&mut *tx, user).await?;
    tx.commit().await?;
    Ok(session)
}
