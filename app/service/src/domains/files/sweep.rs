//! Removes the bytes that no row of `assets` owns, in the bin or out of it.
//!
//! The store is not part of a transaction, so `loose_files` lists what may have to go: a file is listed before its
//! bytes are written, taken off the list when its row is inserted, and listed again when the row is deleted.

use foldback_model::{ApiResult, FileId};

use crate::kernel::Service;

/// Few, because the transaction is idle while the store removes them, and it may not be idle for long.
const FILES_PER_SWEEP: i64 = 20;

/// Lists a file whose bytes are about to be written, so that they are removed a day later if it never gets a row.
pub(super) async fn expect_file(service: &Service, id: FileId) -> ApiResult<()> {
    sqlx::query!(
        "INSERT INTO loose_files VALUES ($1, now() + interval '1 day')",
        id as _
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}

/// Removes an expected file now.
pub(super) async fn abandon_file(service: &Service, id: FileId) -> ApiResult<()> {
    sqlx::query!(
        "UPDATE loose_files SET remove_after = now() WHERE id = $1",
        id as _
    )
    .execute(&service.pool)
    .await?;
    sweep_files(service).await;
    Ok(())
}

/// What it cannot remove now is logged, and stays listed for the next sweep.
pub async fn sweep_files(service: &Service) {
    // A full batch means that more may be due.
    while let Ok(FILES_PER_SWEEP) = sweep_batch(service).await {}
}

/// Returns how many files it took off the list.
async fn sweep_batch(service: &Service) -> ApiResult<i64> {
    let mut tx = service.pool.begin().await?;
    // A backup holds the advisory lock while it copies the files of its snapshot.
    let due = sqlx::query_scalar!(
        "DELETE FROM loose_files
         WHERE (SELECT pg_try_advisory_xact_lock_shared(hashtext('foldback'), 2)) AND id = ANY (ARRAY(
             SELECT id FROM loose_files WHERE remove_after <= now() LIMIT $1 FOR UPDATE SKIP LOCKED
         ))
         RETURNING id",
        FILES_PER_SWEEP,
    )
    .fetch_all(&mut *tx)
    .await?;
    // A query of its own, so that it sees a copy that was committed meanwhile.
    let unused = sqlx::query_scalar!(
        r#"SELECT file AS "id!: FileId" FROM unnest($1::uuid[]) file
           WHERE NOT EXISTS (SELECT FROM assets WHERE id = file OR copy_of = file)
               AND NOT EXISTS (SELECT FROM bin_rows WHERE stored_file_id = file)"#,
        &due as _,
    )
    .fetch_all(&mut *tx)
    .await?;
    for id in unused {
        service.settings.files.remove(id).await?;
    }
    tx.commit().await?;
    Ok(due.len() as i64)
}
