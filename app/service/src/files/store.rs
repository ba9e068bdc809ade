//! The bytes of files, and the removal of those that no row owns.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use foldback_model::{ApiError, ApiResult, Attachment, ErrorCode, FileContent};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use uuid::Uuid;

use super::reading;
use crate::Service;

/// The smallest part that S3 takes.
const PART_BYTES: usize = 5 << 20;
/// Few, because the transaction is idle while the store removes them, and it may not be idle for long.
const FILES_PER_SWEEP: i64 = 20;

pub type Content = BoxStream<'static, object_store::Result<Bytes>>;

/// By default in memory, for commands that handle no files.
#[derive(Clone, Debug)]
pub struct FileStore(Arc<dyn ObjectStore>);

impl Default for FileStore {
    fn default() -> Self {
        Self(Arc::new(InMemory::new()))
    }
}

impl FileStore {
    pub fn in_folder(folder: &Path) -> object_store::Result<Self> {
        Ok(Self(Arc::new(
            LocalFileSystem::new_with_prefix(folder)?.with_fsync(true),
        )))
    }

    /// The endpoint, region and credentials come from the usual `AWS_*` variables.
    pub fn in_bucket(bucket: &str, prefix: &str) -> object_store::Result<Self> {
        // A request waits for this, so it gives up sooner than the library would.
        let retry = RetryConfig {
            max_retries: 3,
            retry_timeout: Duration::from_secs(10),
            ..RetryConfig::default()
        };
        let store = AmazonS3Builder::from_env()
            .with_bucket_name(bucket)
            .with_retry(retry)
            .build()?;
        Ok(Self(Arc::new(PrefixStore::new(store, prefix))))
    }

    /// None if there is no such file.
    pub async fn size(&self, id: Uuid) -> object_store::Result<Option<u64>> {
        match self.0.head(&id.to_string().into()).await {
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            found => Ok(Some(found?.size)),
        }
    }

    /// Lists a folder that is always empty. Asking for a file would not do, because S3 answers
    /// 404 both for a missing file and for a missing bucket.
    pub(crate) async fn try_listing(&self) -> object_store::Result<()> {
        let folder = Uuid::nil().to_string().into();
        self.0.list(Some(&folder)).try_next().await?;
        Ok(())
    }

    /// Writes a file and removes it again.
    pub async fn try_writing(&self) -> object_store::Result<()> {
        let path = Uuid::new_v4().to_string().into();
        self.0
            .put(&path, "Foldback wrote this to test its file store.".into())
            .await?;
        self.0.delete(&path).await
    }

    /// Returns the SHA-256 of what it copied.
    pub(crate) async fn copy_to(&self, other: &Self, id: Uuid) -> anyhow::Result<String> {
        let mut chunks = reading::read(self.0.clone(), id.to_string().into(), None).await?;
        let mut writer = other.writer(id);
        let mut digest = Sha256::new();
        while let Some(chunk) = chunks.try_next().await? {
            digest.update(&chunk);
            writer.put(chunk).await?;
        }
        writer.shutdown().await?;
        Ok(hex::encode(digest.finalize()))
    }

    pub(crate) fn writer(&self, id: Uuid) -> BufWriter {
        BufWriter::with_capacity(self.0.clone(), id.to_string().into(), PART_BYTES)
            .with_max_concurrency(1)
    }

    /// Holds the whole file in memory, so the caller checks its size first.
    pub(crate) async fn encoded(&self, file: &Attachment) -> ApiResult<FileContent> {
        let chunks: Vec<_> = self
            .read(file.stored_id, None)
            .await?
            .try_collect()
            .await
            .map_err(unavailable)?;
        Ok(FileContent {
            attachment_id: file.id,
            content_type: file.content_type.clone(),
            byte_size: file.byte_size,
            sha256: file.sha256.clone(),
            original_filename: file.original_filename.clone(),
            content_base64: BASE64_STANDARD.encode(chunks.concat()),
        })
    }

    pub(super) async fn read(&self, id: Uuid, range: Option<Range<u64>>) -> ApiResult<Content> {
        let reading = reading::read(self.0.clone(), id.to_string().into(), range);
        let chunks = reading.await.map_err(unavailable)?;
        let logged = chunks.inspect_err(|error| tracing::error!(%error, "a download broke off"));
        Ok(logged.boxed())
    }

    async fn remove(&self, id: Uuid) -> ApiResult<()> {
        match self.0.delete(&id.to_string().into()).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            removed => removed.map_err(unavailable),
        }
    }
}

pub(crate) fn unavailable(error: impl std::fmt::Display) -> ApiError {
    tracing::error!(%error, "file store unavailable");
    ErrorCode::Unavailable
        .because("The file store is full or unavailable; the server's log has the cause")
}

/// What it cannot remove now is logged, and stays listed for the next sweep.
pub async fn sweep_files(service: &Service) {
    while let Ok(FILES_PER_SWEEP) = sweep_batch(service).await {}
}

/// Returns how many files it took off the list.
async fn sweep_batch(service: &Service) -> ApiResult<i64> {
    let mut tx = service.pool.begin().await?;
    // A backup holds this lock while it copies the files of its snapshot.
    let due = sqlx::query_scalar!(
        "DELETE FROM loose_files WHERE (SELECT pg_try_advisory_xact_lock_shared(hashtext('foldback'), 2))
             AND id = ANY (ARRAY(SELECT id FROM loose_files WHERE remove_after <= now() LIMIT $1 FOR UPDATE SKIP LOCKED))
         RETURNING id",
        FILES_PER_SWEEP,
    );
    let due = due.fetch_all(&mut *tx).await?;
    // A query of its own, so that it sees a copy that was committed meanwhile.
    let unused = sqlx::query_scalar!(
        r#"SELECT file AS "id!" FROM unnest($1::uuid[]) file WHERE NOT EXISTS (SELECT FROM assets WHERE id = file OR copy_of = file)"#,
        &due,
    );
    for id in unused.fetch_all(&mut *tx).await? {
        service.settings.files.remove(id).await?;
    }
    tx.commit().await?;
    Ok(due.len() as i64)
}
