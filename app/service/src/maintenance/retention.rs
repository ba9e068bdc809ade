//! Removes old idempotency keys. Each batch commits by itself, so the work may be interrupted anywhere.

use foldback_model::ApiResult;

use crate::kernel::Service;

const IDEMPOTENCY_KEY_DAYS: i32 = 7;
const ROWS_PER_BATCH: i64 = 1000;

pub async fn expire_idempotency_keys(service: &Service) -> ApiResult<()> {
    loop {
        // A key that is locked is being replayed, and waits for the next sweep.
        let deleted = sqlx::query!(
            "DELETE FROM idempotency_keys WHERE digest = ANY (ARRAY(
                 SELECT digest FROM idempotency_keys WHERE created_at < now() - make_interval(days => $1)
                 ORDER BY created_at LIMIT $2 FOR UPDATE SKIP LOCKED
             ))",
            IDEMPOTENCY_KEY_DAYS,
            ROWS_PER_BATCH,
        ).execute(&service.pool).await?;
        if deleted.rows_affected() == 0 {
            return Ok(());
        }
    }
}
