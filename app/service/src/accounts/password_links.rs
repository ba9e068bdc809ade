//! One-time links with which someone chooses a password. Only the operator's commands make them.

use foldback_model::{ApiError, ApiResult, Email, ErrorCode, SetPassword, SignedIn, User};
use sqlx::PgConnection;

use super::{WithSession, passwords, sessions};
use crate::audit::{self, Actor};
use crate::{Service, Visitor, tokens};

/// Returns the link's path. It replaces any earlier link, and the present password works until it is used.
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
    let path = password_link(&mut tx, &id).await?;
    tx.commit().await?;
    Ok(path)
}

pub(crate) async fn password_link(db: &mut PgConnection, user_id: &str) -> ApiResult<String> {
    let token = tokens::generate("")?;
    sqlx::query!(
        "INSERT INTO password_links VALUES ($1, $2, now() + interval '14 days')
         ON CONFLICT (user_id) DO UPDATE SET token_hash = excluded.token_hash, expires_at = excluded.expires_at",
        user_id,
        tokens::digest(&token),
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
        "DELETE FROM password_links USING users WHERE token_hash = $1 AND expires_at > now() AND id = user_id RETURNING id, name, email",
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
