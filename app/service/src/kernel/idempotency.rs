//! Makes a retried create take effect once.

use foldback_model::{ApiResult, ErrorCode, IdempotencyKey, json_value};
use serde::Serialize;
use serde_json::json;
use sqlx::PgConnection;
use uuid::Uuid;

use crate::kernel::{Caller, tokens};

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
pub(crate) enum Claim<Id> {
    /// The id to create the thing under.
    New(Id),
    /// The id of what this key made before.
    Replay(Id),
}

impl<Id: Serialize> Claim<Id> {
    /// For replies that hold a secret, which is never shown twice.
    pub fn unrepeatable(self) -> ApiResult<Id> {
        match self {
            Self::New(id) => Ok(id),
            Self::Replay(id) => {
                let problem = "This idempotency key was used, and a token is shown only once";
                let refusal = ErrorCode::AlreadyExists.because(problem);
                Err(refusal.with_details(json!({ "id": id })))
            }
        }
    }
}

/// Claims `key` for creating a `noun` within a container, such as a company, if it has one.
///
/// A simultaneous retry waits here for the first to end. Another `request` under the same key is refused,
/// because answering it as a retry would drop it.
pub(crate) async fn claim<Id: From<Uuid>>(
    db: &mut PgConnection,
    caller: &Caller,
    scope: (&str, Option<Uuid>),
    key: &Option<IdempotencyKey>,
    request: &(dyn erased_serde::Serialize + Sync),
) -> ApiResult<Claim<Id>> {
    let id = Uuid::new_v4();
    let Some(digest) = digest(caller, scope, key) else {
        return Ok(Claim::New(id.into()));
    };
    let request_digest = request_digest(request)?;
    let held = sqlx::query!(
        "INSERT INTO idempotency_keys (digest, entity_id, request_digest) VALUES ($1, $2, $3)
         ON CONFLICT (digest) DO UPDATE SET digest = excluded.digest RETURNING entity_id, request_digest",
        digest,
        id,
        request_digest,
    )
    .fetch_one(db)
    .await?;
    if held.entity_id == id {
        return Ok(Claim::New(id.into()));
    }
    if held
        .request_digest
        .is_some_and(|earlier| earlier != request_digest)
    {
        return Err(ErrorCode::IdempotencyKeyReused
            .because("This idempotency key was used for a different request; send a new key"));
    }
    Ok(Claim::Replay(held.entity_id.into()))
}

fn request_digest(request: &dyn erased_serde::Serialize) -> ApiResult<Vec<u8>> {
    let mut fields = json_value(request)?;
    if let Some(fields) = fields.as_object_mut() {
        // The key's scope covers the path, however it is spelt. Fields that a later release adds are null.
        fields.retain(|name, value| name != "id" && name != "companyId" && !value.is_null());
    }
    fields.sort_all_objects();
    Ok(tokens::digest(&fields.to_string()))
}

/// For a create that turned out to join something that existed: a replay then finds that.
pub(crate) async fn redirect(
    db: &mut PgConnection,
    digest: Option<Vec<u8>>,
    id: impl Into<Uuid>,
) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE idempotency_keys SET entity_id = $2 WHERE digest = $1",
        digest,
        id.into(),
    )
    .execute(db)
    .await?;
    Ok(())
}

pub(crate) fn digest(
    caller: &Caller,
    (noun, container): (&str, Option<Uuid>),
    key: &Option<IdempotencyKey>,
) -> Option<Vec<u8>> {
    let key = key.as_ref()?;
    // Stored digests spell "no container" as the nil UUID.
    let container = container.unwrap_or(Uuid::nil());
    let mut parts = json!([caller.user_id(), caller.agent_id(), noun, container, key]);
    // Otherwise a later run on other work could find out which keys a contained run had used.
    if let Some(task_id) = caller.private_task_id() {
        parts = json!([parts, task_id]);
    }
    Some(tokens::digest(&parts.to_string()))
}
