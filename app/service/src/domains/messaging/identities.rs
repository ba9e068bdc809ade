//! Linking a person to their address at a receiver. They prove that it is theirs with a code that is sent there.

use foldback_model::messaging::{ChatIdentity, ConfirmIdentity, LinkIdentity, ReceiverKind};
use foldback_model::{ApiError, ApiResult, Done, ErrorCode, Event, ReceiverId, RecordPath};
use sqlx::PgPool;

use super::receivers::{self, change_receiver};
use crate::kernel::{Caller, Change, Permission, tokens};

const CODE_CHARS: usize = 8;
const CODE_MINUTES: i32 = 15;
const MAX_GUESSES: i32 = 5;

pub(super) struct LinkCode {
    pub code: String,
    /// The only address that the code may be sent to, because entering it proves this address.
    pub address: String,
}

struct Guess {
    address: String,
    is_right: bool,
}

pub async fn link_identity(caller: &Caller, input: LinkIdentity) -> ApiResult<ChatIdentity> {
    let (mut change, receiver) = change_receiver(caller, input.id, Permission::Person).await?;
    if receiver.plugin_id.is_some() {
        return Err(receivers::missing());
    }
    let address = match receiver.kind {
        ReceiverKind::Slack => slack_member_id(&input.address)?,
        ReceiverKind::Webhook => input.address.to_string(),
    };
    limit_codes(&mut change, caller.settings().link_codes).await?;

    sqlx::query!(
        "WITH claimed AS (
             INSERT INTO chat_identities (company_id, receiver_id, user_id, address) VALUES ($1, $2, $3, $4)
             ON CONFLICT (receiver_id, user_id) DO UPDATE
             SET address = $4, code_hash = NULL, attempts = 0, asked_at = now(), verified_at = NULL
         )
         INSERT INTO deliveries (company_id, receiver_id, recipient_user_id, kind) VALUES ($1, $2, $3, 'link_code')",
        receiver.company_id as _,
        receiver.id as _,
        caller.user_id(),
        address,
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::IdentityClaimed { id: receiver.id });
    change.commit().await?;
    Ok(ChatIdentity {
        address,
        verified: false,
    })
}

/// Any other kind of id could be a channel's, whose audience is unknown.
fn slack_member_id(typed: &str) -> ApiResult<String> {
    let id = typed.trim_matches(['<', '@', '>']).to_ascii_uppercase();
    let is_member_id =
        id.len() > 2 && id.starts_with(['U', 'W']) && id.chars().all(|c| c.is_ascii_alphanumeric());
    if !is_member_id {
        let problem =
            "must be your Slack member id, such as U012AB3CD; your Slack profile's menu copies it";
        return Err(ApiError::invalid("address", problem));
    }
    Ok(id)
}

async fn limit_codes(change: &mut Change, per_minute: u32) -> ApiResult<()> {
    let recent = sqlx::query_scalar!(
        r#"SELECT count(*) AS "count!" FROM deliveries
           WHERE company_id = $1 AND created_at > now() - interval '1 minute'
               AND recipient_user_id = $2 AND kind = 'link_code'"#,
        change.company_id() as _,
        change.member.user_id(),
    )
    .fetch_one(&mut *change.tx)
    .await?;
    if recent >= i64::from(per_minute) {
        return Err(ErrorCode::RateLimited
            .because("You have asked for too many codes within a minute; wait a little"));
    }
    Ok(())
}

/// The code is made as its message leaves, so that the outbox never holds it. None if it is no longer wanted.
pub(super) async fn new_code(
    db: &PgPool,
    receiver_id: ReceiverId,
    user_id: &str,
) -> ApiResult<Option<LinkCode>> {
    let mut code = tokens::generate("")?.to_uppercase();
    code.truncate(CODE_CHARS);
    let address = sqlx::query_scalar!(
        "UPDATE chat_identities SET code_hash = $3
         WHERE receiver_id = $1 AND user_id = $2 AND verified_at IS NULL
             AND asked_at > now() - make_interval(mins => $4)
         RETURNING address",
        receiver_id as _,
        user_id,
        tokens::digest(&code),
        CODE_MINUTES,
    )
    .fetch_optional(db)
    .await?;
    Ok(address.map(|address| LinkCode { code, address }))
}

pub async fn confirm_identity(caller: &Caller, input: ConfirmIdentity) -> ApiResult<ChatIdentity> {
    let (mut change, receiver) = change_receiver(caller, input.id, Permission::Person).await?;
    let guess = count_guess(&mut change, receiver.id, &input.code).await?;
    if !guess.is_right {
        // Committed, so that the wrong guess counts.
        change.emit(Event::IdentityRefused { id: receiver.id });
        change.commit().await?;
        return Err(ErrorCode::WrongCode.because("That is not the code that was sent"));
    }

    // Whoever has just proved the address takes it over.
    sqlx::query!(
        "DELETE FROM chat_identities WHERE receiver_id = $1 AND address = $2 AND user_id <> $3",
        receiver.id as _,
        guess.address,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    sqlx::query!(
        "UPDATE chat_identities SET verified_at = now(), code_hash = NULL WHERE receiver_id = $1 AND user_id = $2",
        receiver.id as _,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::IdentityLinked { id: receiver.id });
    change.commit().await?;
    Ok(ChatIdentity {
        address: guess.address,
        verified: true,
    })
}

/// Fails if no code is waiting for a guess.
async fn count_guess(
    change: &mut Change,
    receiver_id: ReceiverId,
    typed: &str,
) -> ApiResult<Guess> {
    let mut code = typed.to_uppercase();
    code.retain(char::is_alphanumeric);
    let guess = sqlx::query_as!(
        Guess,
        r#"UPDATE chat_identities SET attempts = attempts + 1
           WHERE receiver_id = $1 AND user_id = $2 AND verified_at IS NULL AND attempts < $5
               AND asked_at > now() - make_interval(mins => $4)
           RETURNING address, coalesce(code_hash = $3, false) AS "is_right!""#,
        receiver_id as _,
        change.member.user_id(),
        tokens::digest(&code),
        CODE_MINUTES,
        MAX_GUESSES,
    )
    .fetch_optional(&mut *change.tx)
    .await?;
    let problem = "No code is waiting: it has expired, or was tried too often. Ask for a new one.";
    guess.ok_or_else(|| ErrorCode::WrongCode.because(problem))
}

pub async fn unlink_identity(caller: &Caller, path: RecordPath<ReceiverId>) -> ApiResult<Done> {
    let (mut change, receiver) = change_receiver(caller, path.id, Permission::Person).await?;
    if receiver.identity.is_none() {
        change.discard().await?;
        return Ok(Done::OK);
    }
    sqlx::query!(
        "DELETE FROM chat_identities WHERE receiver_id = $1 AND user_id = $2",
        receiver.id as _,
        caller.user_id()
    )
    .execute(&mut *change.tx)
    .await?;
    change.emit(Event::IdentityUnlinked { id: receiver.id });
    change.commit().await?;
    Ok(Done::OK)
}
