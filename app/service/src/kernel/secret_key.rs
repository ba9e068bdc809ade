//! The key that stored secrets are encrypted with.

use std::fmt;
use std::str::FromStr;

use aes_siv::KeyInit;
use aes_siv::siv::Aes128Siv;
use foldback_model::{ApiError, ApiResult, ErrorCode};
use sqlx::PgExecutor;
use uuid::Uuid;

use crate::kernel::{Service, tokens};

/// AES-SIV is deterministic, so two stored values are equal exactly when the secrets are. Diffs and
/// "nothing changed" therefore never decrypt. The holder and the name are bound in, so a value cannot be moved.
#[derive(Clone)]
pub struct SecretKey([u8; 32]);

impl SecretKey {
    pub(crate) fn absent() -> ApiError {
        ErrorCode::Unavailable.because("This server has no secret key")
    }

    pub fn generate() -> ApiResult<Self> {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).map_err(ApiError::internal)?;
        Ok(Self(bytes))
    }

    pub fn to_hex(&self) -> String {
        hex::encode(self.0)
    }

    fn fingerprint(&self) -> String {
        hex::encode(tokens::digest(&self.to_hex()))
    }

    pub(crate) fn seal(
        &self,
        holder_id: impl Into<Uuid>,
        name: &str,
        secret: &str,
    ) -> ApiResult<String> {
        let holder_id = holder_id.into();
        let bound_to = [holder_id.as_bytes(), name.as_bytes()];
        let sealed = self.cipher().encrypt(bound_to, secret.as_bytes());
        sealed.map(hex::encode).map_err(ApiError::internal)
    }

    /// None if it was sealed with another key, or for another holder or name.
    pub fn open(&self, holder_id: impl Into<Uuid>, name: &str, sealed: &str) -> Option<String> {
        let holder_id = holder_id.into();
        let bound_to = [holder_id.as_bytes(), name.as_bytes()];
        let sealed = hex::decode(sealed).ok()?;
        let secret = self.cipher().decrypt(bound_to, &sealed).ok()?;
        String::from_utf8(secret).ok()
    }

    fn cipher(&self) -> Aes128Siv {
        Aes128Siv::new(&self.0.into())
    }

    /// Records that the database now holds secrets under this key, unless it holds some under another.
    pub(crate) async fn claim_database(&self, db: impl PgExecutor<'_>) -> ApiResult<()> {
        let in_use = sqlx::query_scalar!(
            "INSERT INTO secret_key_in_use (fingerprint) VALUES ($1)
             ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING fingerprint",
            self.fingerprint(),
        );
        if in_use.fetch_one(db).await? == self.fingerprint() {
            Ok(())
        } else {
            Err(wrong_key())
        }
    }
}

fn wrong_key() -> ApiError {
    ErrorCode::Unavailable.because(
        "This server's secret key is not the one that the stored secrets were encrypted with",
    )
}

/// Checks the service's key against the stored secrets. With `abandon`, those under another key are given up.
pub async fn adopt_secret_key(service: &Service, abandon: bool) -> ApiResult<()> {
    let key = service.settings.secret_key.as_ref();
    let ours = key.map(SecretKey::fingerprint);
    if abandon {
        sqlx::query!(
            "DELETE FROM secret_key_in_use WHERE fingerprint <> $1",
            ours
        )
        .execute(&service.pool)
        .await?;
    }
    let in_use = sqlx::query_scalar!("SELECT fingerprint FROM secret_key_in_use")
        .fetch_optional(&service.pool)
        .await?;
    if in_use.is_none() || in_use == ours {
        Ok(())
    } else {
        Err(wrong_key())
    }
}

impl FromStr for SecretKey {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let mut bytes = [0; 32];
        hex::decode_to_slice(text.trim(), &mut bytes)
            .map_err(|_| "a secret key is 64 hexadecimal digits")?;
        Ok(Self(bytes))
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("SecretKey(…)")
    }
}
