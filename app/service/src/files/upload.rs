//! Receiving a file: authorize, stream it to the store, then authorize again and commit its row.

use bytes::Bytes;
use foldback_model::{
    ApiError, ApiResult, Attachment, ErrorCode, Title, UploadAttachment, UploadImage,
};
use futures::{Stream, TryStreamExt};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use uuid::Uuid;

use super::store::{sweep_files, unavailable};
use crate::access::{Lock, Need};
use crate::{Caller, Service, issues, search};

const MAX_IMAGE_BYTES: u64 = 25 << 20;

/// Must end in [`Self::finish`] or [`Self::discard`]. After a crash, a sweep removes its file a day later.
pub struct Upload {
    service: Service,
    id: Uuid,
    company_id: Uuid,
    issue_id: Option<Uuid>,
    received: Option<Received>,
}

struct Received {
    name: Title,
    content_type: String,
    bytes: u64,
    sha256: String,
}

pub async fn begin_attachment(caller: &Caller, input: UploadAttachment) -> ApiResult<Upload> {
    caller.member(input.company_id, Need::Reader)?;
    let (_, issue) = caller.change_issue(&input.id, Lock::Shared).await?;
    if issue.company_id != input.company_id {
        return Err(ApiError::not_found("Task"));
    }
    Ok(Upload::new(caller, issue.company_id, Some(issue.id)))
}

pub async fn begin_image(caller: &Caller, input: UploadImage) -> ApiResult<Upload> {
    Ok(Upload::new(
        caller,
        caller.member(input.company_id, Need::Writer)?.company_id(),
        None,
    ))
}

impl Upload {
    fn new(caller: &Caller, company_id: Uuid, issue_id: Option<Uuid>) -> Self {
        Self {
            service: caller.service().clone(),
            id: Uuid::new_v4(),
            company_id,
            issue_id,
            received: None,
        }
    }

    pub fn max_bytes(&self) -> u64 {
        let any_file = self.service.settings.max_upload_bytes;
        if self.issue_id.is_some() {
            any_file
        } else {
            any_file.min(MAX_IMAGE_BYTES)
        }
    }

    pub fn too_large(&self) -> ApiError {
        ErrorCode::TooLarge.because(format!(
            "The file is larger than {} MiB",
            self.max_bytes() >> 20
        ))
    }

    pub async fn receive(
        &mut self,
        name: Title,
        content_type: String,
        mut chunks: impl Stream<Item = ApiResult<Bytes>> + Unpin,
    ) -> ApiResult<()> {
        if self.received.is_some() {
            return Err(ApiError::invalid(
                "file",
                "is given twice; send one file per request",
            ));
        }
        if self.issue_id.is_none() && !content_type.starts_with("image/") {
            return Err(ErrorCode::Unsupported
                .because("A draft must be an image; attach other files to a task"));
        }
        expect_file(&self.service, self.id).await?;
        let mut writer = self.service.settings.files.writer(self.id);
        let mut digest = Sha256::new();
        let mut bytes = 0;
        let copy = async {
            while let Some(chunk) = chunks.try_next().await? {
                bytes += chunk.len() as u64;
                if bytes > self.max_bytes() {
                    return Err(self.too_large());
                }
                digest.update(&chunk);
                writer.write_all(&chunk).await.map_err(unavailable)?;
            }
            Ok(())
        };
        if let Err(error) = copy.await {
            writer.abort().await.map_err(unavailable)?;
            return Err(error);
        }
        writer.shutdown().await.map_err(unavailable)?;
        self.received = Some(Received {
            name,
            content_type,
            bytes,
            sha256: hex::encode(digest.finalize()),
        });
        Ok(())
    }

    pub async fn finish(&self, caller: &Caller, comment_id: Option<Uuid>) -> ApiResult<Attachment> {
        let file = self
            .received
            .as_ref()
            .ok_or_else(|| ApiError::invalid("file", "is required"))?;
        let mut change = match self.issue_id {
            Some(issue_id) => {
                let (mut change, issue) =
                    caller.change_issue(&issue_id.into(), Lock::Shared).await?;
                if let Some(id) = comment_id {
                    issues::find_comment(&mut *change.tx, &issue, id).await?;
                }
                search::index(&mut change, issue_id, self.id, &[&file.name]).await?;
                change.audit(
                    "issue.attachment_added",
                    issue_id,
                    json!({ "attachmentId": self.id }),
                );
                change
            }
            None => {
                let mut change = caller
                    .change(self.company_id, Lock::Shared, Need::Writer)
                    .await?;
                change.audit("asset.created", self.id, json!({}));
                change
            }
        };
        let attachment = sqlx::query_as(concat!(
            "WITH claimed AS (DELETE FROM loose_files WHERE id = $1 RETURNING id)
             INSERT INTO assets (id, company_id, issue_id, issue_comment_id, original_filename, content_type, byte_size,
                 sha256, responsible_user_id, created_by_agent_id)
             SELECT id, $2, $3, $4, $5, $6, $7, $8, $9, $10 FROM claimed RETURNING ",
            asset_columns!()
        ))
        .bind(self.id)
        .bind(self.company_id)
        .bind(self.issue_id)
        .bind(self.issue_id.and(comment_id))
        .bind(&*file.name)
        .bind(&file.content_type)
        .bind(file.bytes.cast_signed())
        .bind(&file.sha256)
        .bind(caller.user_id())
        .bind(caller.agent_id())
        .fetch_optional(&mut *change.tx)
        .await?
        .ok_or_else(|| ErrorCode::InvalidInput.because("The upload took more than a day"))?;
        change.commit().await?;
        Ok(attachment)
    }

    pub async fn discard(self) -> ApiResult<()> {
        sqlx::query!(
            "UPDATE loose_files SET remove_after = now() WHERE id = $1",
            self.id
        )
        .execute(&self.service.pool)
        .await?;
        sweep_files(&self.service).await;
        Ok(())
    }
}

async fn expect_file(service: &Service, id: Uuid) -> ApiResult<()> {
    sqlx::query!(
        "INSERT INTO loose_files VALUES ($1, now() + interval '1 day')",
        id
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}

pub(crate) async fn store_response(service: &Service, run_id: Uuid, text: &str) -> ApiResult<()> {
    let id = Uuid::new_v4();
    expect_file(service, id).await?;
    let mut writer = service.settings.files.writer(id);
    writer
        .write_all(text.as_bytes())
        .await
        .and(writer.shutdown().await)
        .map_err(unavailable)?;
    sqlx::query!(
        "WITH stored AS (
             INSERT INTO assets (id, company_id, run_id, original_filename, content_type, byte_size, sha256, responsible_user_id, created_by_agent_id)
             SELECT $1, company_id, id, 'response.txt', 'text/plain', $3, $4, responsible_user_id, agent_id FROM runs WHERE id = $2
             ON CONFLICT DO NOTHING RETURNING id
         )
         DELETE FROM loose_files WHERE id = (TABLE stored)",
        id,
        run_id,
        text.len() as i64,
        hex::encode(Sha256::digest(text)),
    )
    .execute(&service.pool)
    .await?;
    Ok(())
}
