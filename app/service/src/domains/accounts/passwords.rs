//! Argon2, kept off the request threads.

use argon2::Argon2;
use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use foldback_model::{ApiError, ApiResult};
use unicode_normalization::UnicodeNormalization;

use crate::kernel::Service;

pub(super) async fn hash(service: &Service, password: &str) -> ApiResult<String> {
    let hashed = with_hasher(service, password, |bytes| {
        Argon2::default().hash_password(bytes)
    })
    .await?;
    Ok(hashed.map_err(ApiError::internal)?.to_string())
}

/// Takes as long without a stored hash, so that the time does not tell which accounts exist.
pub(super) async fn matches(
    service: &Service,
    password: &str,
    stored: Option<&str>,
) -> ApiResult<bool> {
    let Some(stored) = stored else {
        hash(service, password).await?;
        return Ok(false);
    };
    let stored = PasswordHash::new(stored).map_err(ApiError::internal)?;
    with_hasher(service, password, move |bytes| {
        Argon2::default().verify_password(bytes, &stored).is_ok()
    })
    .await
}

async fn with_hasher<T: Send + 'static>(
    service: &Service,
    password: &str,
    work: impl FnOnce(&[u8]) -> T + Send + 'static,
) -> ApiResult<T> {
    // Keyboards differ in how they compose accents.
    let password: String = password.nfkc().collect();
    let _permit = service
        .hashers
        .acquire()
        .await
        .map_err(ApiError::internal)?;
    tokio::task::spawn_blocking(move || work(password.as_bytes()))
        .await
        .map_err(ApiError::internal)
}
