//! Makes a retried create take effect once.

use foldback_model::{ApiError, ApiResult, ErrorCode, IdempotencyKey};
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::{Caller, tokens};

#[derive(Debug)]
pub struct Created<T> {
    pub value: T,
    /// False when an earlier request had made it.
    pub fresh: bool,
}

impl<T> Created<T> {
    pub(crate) fn fresh(value: T) -> Self {
        Self { value, fresh: true }
    }

    pub(crate) fn earlier(value: T) -> Self {
        Self {
            value,
            fresh: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Claim {
    /// The id to create the thing under.
    New(Uuid),
    /// The id of what this key made before.
    Replay(Uuid),
}

impl Claim {
    /// For replies that hold a secret, which is never shown twice.
    pub fn unrepeatable(self) -> ApiResult<Uuid> {
        match self {
            Self::New(id) => Ok(id),
            Self::Replay(id) => Err(ApiError {
                details: Some(Box::new(json!({ "id": id }))),
                ..ErrorCode::AlreadyExists
                    .because("This idempotency key was used, and a token is shown only once")
            }),
        }
    }
}

/// Claims `key` for creating a `noun` within `container`. A simultaneous retry waits here for the first to end.
pub(crate) async fn claim(
    db: &mut PgConnection,
    caller: &Caller,
    scope: (&str, Uuid),
    key: &Option<IdempotencyKey>,
) -> ApiResult<Claim> {
    let id = Uuid::new_v4();
    let Some(digest) = digest(caller, scope, key) else {
        return Ok(Claim::New(id));
    };
    let held = sqlx::query_scalar!(
        "INSERT INTO idempotency_keys (digest, entity_id) VALUES ($1, $2)
         ON CONFLICT (digest) DO UPDATE SET digest = excluded.digest RETURNING entity_id",
        digest,
        id,
    )
    .fetch_one(db)
    .await?;
    Ok(if held == id {
        Claim::New(id)
    } else {
        Claim::Replay(held)
    })
}

/// For a create that turned out to join something that existed: a replay then finds that.
pub(crate) async fn redirect(
    db: &mut PgConnection,
    digest: Option<Vec<u8>>,
    id: Uuid,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE idempotency_keys SET entity_id = $2 WHERE digest = $1",
        digest,
        id
    )
    .execute(db)
    .await?;
    Ok(())
}

pub(crate) fn digest(
    caller: &Caller,
    (noun, container): (&str, Uuid),
    key: &Option<IdempotencyKey>,
) -> Option<Vec<u8>> {
    key.as_ref().map(|key| {
        tokens::digest(
            &json!([caller.user_id(), caller.agent_id(), noun, container, key]).to_string(),
        )
    })
}
