//! Linking a person to an address in chat. They prove that it is theirs with a code that is sent there.

use foldback_model::{
    ApiError, ApiResult, ChatIdentity, ConfirmIdentity, Done, ErrorCode, LinkIdentity,
    ReceiverKind, RecordPath,
};
use serde_json::json;
use sqlx::PgPool;
use uuid::Uuid;

use super::receivers::{self, change_receiver};
use crate::access::Need;
use crate::{Caller, tokens};

const CODE_CHARS: usize = 8;
const CODE_MINUTES: i32 = 15;
const MAX_GUESSES: i32 = 5;

pub async fn link_identity(caller: &Caller, input: LinkIdentity) -> ApiResult<ChatIdentity> {
    let (mut change, receiver) = change_receiver(caller, input.id, Need::Person).await?;
    if receiver.plugin_id.is_some() {
        return Err(receivers::missing());
    }
    let address = if receiver.kind == ReceiverKind::Slack {
        slack_member_id(&input.address)?
    } else {
        input.address.to_string()
    };
    let asked = sqlx::query!(
        "WITH asked AS (
             INSERT INTO chat_identities AS i (company_id, receiver_id, user_id, address) VALUES ($1, $2, $3, $4)
             ON CONFLICT (receiver_id, user_id) DO UPDATE SET address = $4, code_hash = NULL, attempts = 0, asked_at = now(), verified_at = NULL
         )
         SELECT FROM deliveries WHERE company_id = $1 AND created_at > now() - interval '1 minute' AND recipient_user_id = $3 AND kind = 'link_code'",
        receiver.company_id,
        receiver.id,
        caller.user_id(),
        address,
    );
    if asked.execute(&mut *change.tx).await?.rows_affected() >= caller.settings().link_codes.into()
    {
        return Err(ErrorCode::RateLimited
            .because("You have asked for too many codes within a minute; wait a little"));
    }
    sqlx::query!(
        "INSERT INTO deliveries (company_id, receiver_id, recipient_user_id, kind) VALUES ($1, $2, $3, 'link_code')",
        receiver.company_id,
        receiver.id,
        caller.user_id(),
    )
    .execute(&mut *change.tx)
    .await?;
    change.audit("receiver.identity_claimed", receiver.id, json!({}));
    change.commit().await?;
    Ok(ChatIdentity {
        address,
        verified: false,
    })
}

/// Any other id could be a channel's, whose audience is unknown.
fn slack_member_id(typed: &str) -> ApiResult<String> {
    let id = typed.trim_matches(['<', '@', '>']).to_ascii_uppercase();
    if id.len() > 2 && id.starts_with(['U', 'W']) && id.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Ok(id);
    }
    Err(ApiError::invalid(
        "address",
        "must be your Slack member id, such as U012AB3CD; your Slack profile's menu copies it",
    ))
}

/// Made as the message leaves, so that the outbox never holds it. Returns the address too, which it alone proves.
pub(crate) async fn new_code(
    db: &PgPool,
    receiver_id: Uuid,
    user_id: &str,
) -> ApiResult<Option<(String, String)>> {
    let code: String = tokens::generate("")?
        .to_uppercase()
        .chars()
        .take(CODE_CHARS)
        .collect();
    let address = sqlx::query_scalar!(
        "UPDATE chat_identities SET code_hash = $3
         WHERE receiver_id = $1 AND user_id = $2 AND verified_at IS NULL AND asked_at > now() - make_interval(mins => $4) RETURNING address",
        receiver_id,
        user_id,
        tokens::digest(&code),
        CODE_MINUTES,
    );
    Ok(address
        .fetch_optional(db)
        .await?
        .map(|address| (address, code)))
}

pub async fn confirm_identity(caller: &Caller, input: ConfirmIdentity) -> ApiResult<ChatIdentity> {
    let (mut change, receiver) = change_receiver(caller, input.id, Need::Person).await?;
    let code: String = input
        .code
        .to_uppercase()
        .chars()
        .filter(|c| c.is_alphanumeric())
        .collect();
    let guess = sqlx::query!(
        r#"UPDATE chat_identities SET attempts = attempts + 1
           WHERE receiver_id = $1 AND user_id = $2 AND verified_at IS NULL AND attempts < $5 AND asked_at > now() - make_interval(mins => $4)
           RETURNING address, coalesce(code_hash = $3, false) AS "right!""#,
        receiver.id,
        caller.user_id(),
        tokens::digest(&code),
        CODE_MINUTES,
        MAX_GUESSES,
    );
    let spent = || {
        ErrorCode::WrongCode.because(
            "No code is waiting: it has expired, or was tried too often. Ask for a new one.",
        )
    };
    let guess = guess
        .fetch_optional(&mut *change.tx)
        .await?
        .ok_or_else(spent)?;
    if !guess.right {
        change.audit("receiver.identity_refused", receiver.id, json!({}));
        change.commit().await?;
        return Err(ErrorCode::WrongCode.because("That is not the code that was sent"));
    }
    // Whoever has just proved the address takes it over.
    sqlx::query!(
        "DELETE FROM chat_identities WHERE receiver_id = $1 AND address = $2 AND user_id <> $3",
        receiver.id,
        guess.address,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    sqlx::query!(
        "UPDATE chat_identities SET verified_at = now(), code_hash = NULL WHERE receiver_id = $1 AND user_id = $2",
        receiver.id,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    change.audit("receiver.identity_linked", receiver.id, json!({}));
    change.commit().await?;
    Ok(ChatIdentity {
        address: guess.address,
        verified: true,
    })
}

pub async fn unlink_identity(caller: &Caller, RecordPath { id }: RecordPath) -> ApiResult<Done> {
    let (mut change, receiver) = change_receiver(caller, id, Need::Person).await?;
    sqlx::query!(
        "DELETE FROM chat_identities WHERE receiver_id = $1 AND user_id = $2",
        id,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    if receiver.identity.is_some() {
        change.audit("receiver.identity_unlinked", id, json!({}));
    }
    change.commit().await?;
    Ok(Done::OK)
}
