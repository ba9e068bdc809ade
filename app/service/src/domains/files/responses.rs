//! Keeps what a run printed as a file.

use foldback_model::{AgentId, ApiResult, CompanyId, FileId, RunId};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;

use super::sweep::expect_file;
use crate::kernel::Service;
use crate::kernel::file_store::unavailable;

/// The run that printed a response.
pub(crate) struct RespondingRun<'a> {
    pub id: RunId,
    pub company_id: CompanyId,
    pub agent_id: AgentId,
    pub responsible_user_id: &'a str,
}

/// A run has one response at most. The bytes of a second are left to the sweep.
pub(crate) async fn store_response(
    service: &Service,
    run: RespondingRun<'_>,
    text: &str,
) -> ApiResult<()> {
    let id = FileId::random();
    expect_file(service, id).await?;
    let mut writer = service.settings.files.writer(id);
    let written = writer.write_all(text.as_bytes()).await;
    let closed = writer.shutdown().await;
    written.and(closed).map_err(unavailable)?;
    sqlx::query!(
        "WITH stored AS (
             INSERT INTO assets (id, company_id, run_id, original_filename, content_type, byte_size, sha256,
                 responsible_user_id, created_by_agent_id)
             VALUES ($1, $2, $3, 'response.txt', 'text/plain', $4, $5, $6, $7)
             ON CONFLICT DO NOTHING RETURNING id
         )
         DELETE FROM loose_files WHERE id = (TABLE stored)",
        id as _,
        run.company_id as _,
        run.id as _,
        text.len() as i64,
        hex::encode(Sha256::digest(text)),
        run.responsible_user_id,
        run.agent_id as _,
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}
