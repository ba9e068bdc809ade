//! What an operator asks of an installation as a whole: whether it is ready, whether it is sound, and a copy of it.

mod checks;
mod snapshot;

pub use checks::{Finding, examine};
use foldback_model::{ApiResult, ErrorCode, GetHealth, Readiness};
pub use snapshot::{Snapshot, StoredFile, analyze, current_schema, is_empty};
use uuid::Uuid;

use crate::{MIGRATIONS, Visitor, files};

/// The number of the last migration that this release knows.
pub fn latest_migration() -> i64 {
    MIGRATIONS
        .iter()
        .map(|file| file.version)
        .max()
        .unwrap_or_default()
}

pub async fn get_readiness(visitor: &Visitor, _: GetHealth) -> ApiResult<Readiness> {
    let writable = sqlx::query_scalar!(
        r#"SELECT current_setting('transaction_read_only') = 'off' AS "writable!""#
    );
    if !writable.fetch_one(&visitor.service.pool).await? {
        return Err(ErrorCode::Unavailable.because("The database is read-only"));
    }
    visitor
        .service
        .settings
        .files
        .size(Uuid::nil())
        .await
        .map_err(files::unavailable)?;
    Ok(Readiness {
        status: "ready".into(),
    })
}
