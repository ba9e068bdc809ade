//! Signing in and out, and changing a password.

use foldback_model::{
    ApiResult, ChangePassword, Done, ErrorCode, GetSession, Session, SignIn, SignOut, SignedIn,
    User,
};
use sqlx::{PgConnection, PgExecutor};
use uuid::Uuid;

use super::{attempts, passwords};
use crate::audit::{self, Actor};
use crate::{Caller, Credential, Visitor, tokens};

pub const SESSION_DAYS: i32 = 30;

/// A reply that also replaces the browser's session token, or clears it.
pub struct WithSession<T> {
    pub value: T,
    pub token: Option<String>,
}

pub async fn sign_in(visitor: &Visitor, input: SignIn) -> ApiResult<WithSession<SignedIn>> {
    let pool = &visitor.service.pool;
    let account = sqlx::query!(
        "SELECT id, name, email, password_hash FROM users WHERE email = $1",
        &*input.email
    )
    .fetch_optional(pool)
    .await?;
    let stored = account
        .as_ref()
        .and_then(|account| account.password_hash.as_deref());
    attempts::check_password(visitor, &input.email, &input.password, stored).await?;
    let account = account.ok_or(sqlx::Error::RowNotFound)?;
    // The password may have been changed while it was checked. The lock holds a change back until we are done.
    let mut tx = pool.begin().await?;
    let current = sqlx::query_scalar!(
        "SELECT password_hash FROM users WHERE id = $1 FOR SHARE",
        account.id
    );
    if current.fetch_one(&mut *tx).await? != account.password_hash {
        return Err(attempts::wrong_password());
    }
    let session = open(
        &mut *tx,
        User {
            id: account.id,
            name: account.name,
            email: account.email,
        },
    )
    .await?;
    tx.commit().await?;
    Ok(session)
}

pub(super) async fn open(db: impl PgExecutor<'_>, user: User) -> ApiResult<WithSession<SignedIn>> {
    let id = Uuid::new_v4();
    let token = tokens::generate("")?;
    let expires_at = sqlx::query_scalar!(
        "WITH expired AS (DELETE FROM sessions WHERE user_id = $3 AND expires_at < now())
         INSERT INTO sessions (id, token_hash, user_id, expires_at)
         VALUES ($1, $2, $3, now() + make_interval(days => $4)) RETURNING expires_at",
        id,
        tokens::digest(&token),
        user.id,
        SESSION_DAYS,
    )
    .fetch_one(db)
    .await?;
    let session = Session {
        id,
        user_id: user.id.clone(),
        expires_at: Some(expires_at),
    };
    Ok(WithSession {
        value: SignedIn { session, user },
        token: Some(token),
    })
}

pub async fn get_session(caller: &Caller, _: GetSession) -> ApiResult<SignedIn> {
    let user = caller.person()?.clone();
    let (id, expires_at) = match caller.credential() {
        Credential::Session { id, expires_at } => (id, Some(expires_at)),
        other => (other.id(), None),
    };
    Ok(SignedIn {
        session: Session {
            id,
            user_id: user.id.clone(),
            expires_at,
        },
        user,
    })
}

fn session_id(caller: &Caller) -> Option<Uuid> {
    match caller.credential() {
        Credential::Session { id, .. } => Some(id),
        _ => None,
    }
}

pub async fn sign_out(caller: &Caller, _: SignOut) -> ApiResult<WithSession<Done>> {
    caller.person()?;
    sqlx::query!("DELETE FROM sessions WHERE id = $1", session_id(caller))
        .execute(caller.pool())
        .await?;
    Ok(WithSession {
        value: Done::OK,
        token: None,
    })
}

pub async fn change_password(caller: &Caller, input: ChangePassword) -> ApiResult<Done> {
    let user = caller.person()?;
    let stored = sqlx::query_scalar!("SELECT password_hash FROM users WHERE id = $1", user.id)
        .fetch_one(caller.pool())
        .await?;
    if stored.is_some() {
        let current = input.current_password.as_deref().unwrap_or_default();
        attempts::check_password(caller.visitor(), &user.email, current, stored.as_deref())
            .await
            .map_err(|error| {
                match error.code {
                    // Not 401, which would tell a client that its session has ended.
                    ErrorCode::WrongPassword => {
                        ErrorCode::Forbidden.because("The current password is wrong")
                    }
                    _ => error,
                }
            })?;
    }
    let hash = passwords::hash(&caller.visitor().service, &input.new_password).await?;
    let mut tx = caller.pool().begin().await?;
    replace_password(&mut tx, &user.id, &hash, session_id(caller)).await?;
    tx.commit().await?;
    Ok(Done::OK)
}

/// Ends the user's sessions but the one that is kept, and their password link.
pub(super) async fn replace_password(
    db: &mut PgConnection,
    user_id: &str,
    hash: &str,
    kept: Option<Uuid>,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE users SET password_hash = $2 WHERE id = $1",
        user_id,
        hash
    )
    .execute(&mut *db)
    .await?;
    sqlx::query!(
        "WITH link AS (DELETE FROM password_links WHERE user_id = $1) DELETE FROM sessions WHERE user_id = $1 AND id IS DISTINCT FROM $2",
        user_id,
        kept,
    )
    .execute(&mut *db)
    .await?;
    audit::record_for_account(
        db,
        Actor::User(user_id),
        user_id,
        "user.password_changed",
        user_id,
    )
    .await
}
