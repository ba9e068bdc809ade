//! A webhook's secret, and checking that a sender has it.

use chrono::{DateTime, TimeDelta};
use foldback_model::routines::SigningMode;
use foldback_model::{ApiError, ApiResult, ErrorCode, Time, TriggerId};
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use sqlx::PgConnection;

use crate::kernel::{SecretKey, Settings, tokens};

/// The name that the secret is sealed under.
const SECRET_NAME: &str = "webhook";
const SECRET_PREFIX: &str = "pcp_hook_";
/// A larger timestamp is in milliseconds.
const MAX_SECONDS: i64 = 1_000_000_000_000;

/// The headers with which a sender may prove that it has the secret.
pub struct Proof {
    /// `Authorization`
    pub authorization: Option<String>,
    /// `X-Paperclip-Signature`
    pub signature: Option<String>,
    /// `X-Paperclip-Timestamp`
    pub timestamp: Option<String>,
    /// `X-Hub-Signature-256`
    pub github_signature: Option<String>,
}

/// Gives the webhook a new secret, and returns it.
pub(super) async fn new_secret(
    db: &mut PgConnection,
    settings: &Settings,
    id: TriggerId,
) -> ApiResult<String> {
    let key = settings.secret_key.as_ref().ok_or_else(SecretKey::absent)?;
    key.claim_database(&mut *db).await?;
    let secret = tokens::generate(SECRET_PREFIX)?;
    let sealed = key.seal(id, SECRET_NAME, &secret)?;
    sqlx::query!(
        "UPDATE routine_triggers SET sealed_secret = $2, last_rotated_at = now(), updated_at = now() WHERE id = $1",
        id as _,
        sealed,
    )
    .execute(db)
    .await?;
    Ok(secret)
}

/// None unless this server has the key that it was sealed with.
pub(super) fn open_secret(settings: &Settings, id: TriggerId, sealed: &str) -> Option<String> {
    settings.secret_key.as_ref()?.open(id, SECRET_NAME, sealed)
}

/// The same for an unknown address and for each signing mode, so that it tells a stranger nothing.
pub(super) fn refusal() -> ApiError {
    ErrorCode::Unauthenticated.because(
        "This webhook is unknown, or its token or signature is missing or wrong. Its signing mode asks for one of: \
         Authorization: Bearer SECRET; X-Paperclip-Timestamp with X-Paperclip-Signature, the HMAC-SHA256 of \
         \"TIMESTAMP.BODY\"; or X-Hub-Signature-256, the HMAC-SHA256 of the body.",
    )
}

impl Proof {
    /// Returns the signature, in the modes that have one. Each comparison takes constant time.
    pub(super) fn verify(
        &self,
        mode: SigningMode,
        secret: &str,
        body: &[u8],
    ) -> ApiResult<Option<Vec<u8>>> {
        match mode {
            SigningMode::Bearer => {
                let token = self.bearer_token().ok_or_else(refusal)?;
                let expected = mac(secret, &[secret.as_bytes()])?.finalize().into_bytes();
                let given = mac(secret, &[token.as_bytes()])?;
                given.verify_slice(&expected).map_err(|_| refusal())?;
                Ok(None)
            }
            SigningMode::HmacSha256 => {
                let timestamp = self.timestamp.as_deref().ok_or_else(refusal)?;
                let expected = mac(secret, &[timestamp.as_bytes(), b".", body])?;
                compare(expected, self.signature.as_deref()).map(Some)
            }
            SigningMode::GithubHmac => {
                let given = self.github_signature.as_ref().or(self.signature.as_ref());
                compare(mac(secret, &[body])?, given.map(String::as_str)).map(Some)
            }
        }
    }

    fn bearer_token(&self) -> Option<&str> {
        let (scheme, token) = self.authorization.as_deref()?.split_once(' ')?;
        scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
    }

    /// Call it once the signature has proved right, since its errors say that the webhook exists.
    pub(super) fn require_recent(&self, now: Time, window: TimeDelta) -> ApiResult<()> {
        let Some(sent) = self.sent_at() else {
            let problem = "X-Paperclip-Timestamp must be a Unix time, in seconds or milliseconds";
            return Err(ErrorCode::Unauthenticated.because(problem));
        };
        if (now - sent).abs() > window {
            return Err(ErrorCode::Unauthenticated.because(format!(
                "X-Paperclip-Timestamp is more than {} seconds from this server's time. Check the sender's clock.",
                window.num_seconds()
            )));
        }
        Ok(())
    }

    fn sent_at(&self) -> Option<Time> {
        let number: i64 = self.timestamp.as_deref()?.parse().ok()?;
        if number > MAX_SECONDS {
            DateTime::from_timestamp_millis(number)
        } else {
            DateTime::from_timestamp(number, 0)
        }
    }
}

fn mac(secret: &str, parts: &[&[u8]]) -> ApiResult<Hmac<Sha256>> {
    let mut mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).map_err(ApiError::internal)?;
    for part in parts {
        mac.update(part);
    }
    Ok(mac)
}

/// `header` holds hexadecimal digits, perhaps after `sha256=`.
fn compare(expected: Hmac<Sha256>, header: Option<&str>) -> ApiResult<Vec<u8>> {
    let header = header.ok_or_else(refusal)?.to_ascii_lowercase();
    let digits = header.strip_prefix("sha256=").unwrap_or(&header);
    let given = hex::decode(digits).map_err(|_| refusal())?;
    expected.verify_slice(&given).map_err(|_| refusal())?;
    Ok(given)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_in_githubs_docs_is_accepted() {
        let digits = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17";
        let proof = Proof {
            authorization: None,
            signature: None,
            timestamp: None,
            github_signature: Some(format!("sha256={digits}")),
        };
        let verify =
            |body| proof.verify(SigningMode::GithubHmac, "It's a Secret to Everybody", body);
        assert!(verify("Hello, World!".as_bytes()).is_ok());
        assert_eq!(verify("Hello, World".as_bytes()), Err(refusal()));
    }
}
