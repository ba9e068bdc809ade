//! How far a person's clock is from UTC, which decides when their day begins. SQL reads it through `today_of`.

use foldback_model::accounts::SetUtcOffset;
use foldback_model::{ApiResult, Done, ErrorCode};

use crate::kernel::{Caller, Credential};

/// It opens nothing and shows nothing to anyone else, so it is not audited.
pub async fn set_utc_offset(caller: &Caller, input: SetUtcOffset) -> ApiResult<Done> {
    let user = caller.person()?;
    // A script that holds a key may run anywhere.
    if !matches!(caller.credential(), Credential::Session { .. }) {
        let problem = "Only your browser's session can say which time zone you are in";
        return Err(ErrorCode::Forbidden.because(problem));
    }
    sqlx::query!(
        "UPDATE users SET utc_offset_minutes = $2::integer WHERE id = $1",
        user.id,
        input.minutes.get(),
    )
    .execute(caller.pool())
    .await?;
    Ok(Done::OK)
}
