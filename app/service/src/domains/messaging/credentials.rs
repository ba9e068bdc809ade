//! A receiver's secret: Slack's bot token, or the key that a webhook's messages are signed with.

use foldback_model::messaging::ReceiverKind;
use foldback_model::{ApiError, ApiResult, ReceiverId};
use sqlx::PgConnection;

use crate::kernel::{SecretKey, Settings, tokens};

/// The name that the secret is sealed under.
const SECRET_NAME: &str = "receiver";

pub(super) fn new_signing_secret() -> ApiResult<String> {
    // Hexadecimal digits are valid base64 too, which is how Standard Webhooks reads a secret.
    tokens::generate("whsec_")
}

/// Checks a token that was given for a receiver of this kind.
pub(super) fn bot_token(kind: ReceiverKind, token: Option<&str>) -> ApiResult<&str> {
    if kind == ReceiverKind::Webhook {
        return Err(ApiError::invalid(
            "token",
            "is for Slack; a webhook is given its secret",
        ));
    }
    match token {
        Some(token) if token.chars().all(|c| c.is_ascii_graphic()) => Ok(token),
        _ => Err(ApiError::invalid(
            "token",
            "must be a Slack bot token, such as xoxb-…",
        )),
    }
}

pub(super) async fn seal(
    db: &mut PgConnection,
    settings: &Settings,
    id: ReceiverId,
    secret: &str,
) -> ApiResult<String> {
    let key = settings.secret_key.as_ref().ok_or_else(SecretKey::absent)?;
    key.claim_database(db).await?;
    key.seal(id.uuid(), SECRET_NAME, secret)
}

/// None unless this server has the key that it was sealed with.
pub(super) fn open(settings: &Settings, id: ReceiverId, sealed: &str) -> Option<String> {
    let key = settings.secret_key.as_ref()?;
    key.open(id.uuid(), SECRET_NAME, sealed)
}
