//! Limits password guessing. The counts are in PostgreSQL, so they hold across nodes and restarts.

use foldback_model::{ApiError, ApiResult, ErrorCode};
use serde_json::json;

use super::passwords;
use crate::Visitor;

/// How many times more an address may guess in all, and an account be guessed at from everywhere.
const WIDER: i32 = 10;

/// Checks a password for the account `email`, which need not exist. Only failures count towards the limits.
pub(super) async fn check_password(
    visitor: &Visitor,
    email: &str,
    password: &str,
    stored: Option<&str>,
) -> ApiResult<()> {
    let Visitor { service, address } = visitor;
    // An attempt counts until it proves right, so only a few may be undecided at once.
    let _turn = service
        .password_checks
        .acquire()
        .await
        .map_err(ApiError::internal)?;
    let limit = service.settings.sign_in_attempts;
    let wider = limit.saturating_mul(WIDER);
    // Narrowest first: once an address is refused, it no longer counts against the account.
    let buckets = [
        (format!("{address} {email}"), limit),
        (address.to_string(), wider),
        (email.to_owned(), wider),
    ];
    sqlx::query!("DELETE FROM password_attempts WHERE ends_at < now()")
        .execute(&service.pool)
        .await?;
    for (bucket, limit) in &buckets {
        let count = sqlx::query!(
            r#"INSERT INTO password_attempts AS a VALUES ($1, 1, now() + interval '15 minutes')
               ON CONFLICT (bucket) DO UPDATE SET attempts = a.attempts + 1
               RETURNING attempts, ceil(extract(epoch FROM ends_at - now()))::int AS "seconds_left!""#,
            bucket,
        )
        .fetch_one(&service.pool)
        .await?;
        if count.attempts > *limit {
            return Err(too_many(count.seconds_left.max(1)));
        }
    }
    if !passwords::matches(service, password, stored).await? {
        return Err(wrong_password());
    }
    for (place, (bucket, _)) in buckets.iter().enumerate() {
        sqlx::query!(
            "UPDATE password_attempts SET attempts = CASE WHEN $2 THEN 0 ELSE attempts - 1 END WHERE bucket = $1",
            bucket,
            place == 0,
        )
        .execute(&service.pool)
        .await?;
    }
    Ok(())
}

pub(super) fn wrong_password() -> ApiError {
    ErrorCode::WrongPassword.because("Wrong email or password")
}

fn too_many(seconds: i32) -> ApiError {
    let minutes = (seconds + 59) / 60;
    ApiError {
        details: Some(Box::new(json!({ "retryAfterSeconds": seconds }))),
        ..ErrorCode::RateLimited.because(format!(
            "Too many wrong passwords. Try again in {minutes} min."
        ))
    }
}
