//! Holds the bytes of files under their ids, in a folder or an S3 bucket. It knows nothing of who can read them.

mod reading;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use bytes::Bytes;
use foldback_model::files::Attachment;
use foldback_model::plugin_host::FileContent;
use foldback_model::{ApiError, ApiResult, ErrorCode, FileId};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::local::LocalFileSystem;
use object_store::memory::InMemory;
use object_store::path::Path;
use object_store::prefix::PrefixStore;
use object_store::{ObjectStore, ObjectStoreExt, RetryConfig};
use sha2::{Digest, Sha256};
use tokio::io::AsyncWriteExt;
use uuid::Uuid;

/// The smallest part that S3 takes.
const PART_BYTES: usize = 5 << 20;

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
    pub fn in_folder(folder: &std::path::Path) -> object_store::Result<Self> {
        let store = LocalFileSystem::new_with_prefix(folder)?.with_fsync(true);
        Ok(Self(Arc::new(store)))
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
    pub async fn size(&self, id: FileId) -> object_store::Result<Option<u64>> {
        match self.0.head(&path_of(id)).await {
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
    pub(crate) async fn copy_to(&self, other: &Self, id: FileId) -> anyhow::Result<String> {
        let mut chunks = reading::read(self.0.clone(), path_of(id), None).await?;
        let mut writer = other.writer(id);
        let mut digest = Sha256::new();
        while let Some(chunk) = chunks.try_next().await? {
            digest.update(&chunk);
            writer.put(chunk).await?;
        }
        writer.shutdown().await?;
        Ok(hex::encode(digest.finalize()))
    }

    pub(crate) fn writer(&self, id: FileId) -> BufWriter {
        BufWriter::with_capacity(self.0.clone(), path_of(id), PART_BYTES).with_max_concurrency(1)
    }

    /// Holds the whole file in memory, so the caller checks its size first.
    pub(crate) async fn encoded(&self, file: &Attachment) -> ApiResult<FileContent> {
        let content = self.read(file.stored_id(), None).await?;
        let chunks: Vec<_> = content.try_collect().await.map_err(unavailable)?;
        Ok(FileContent {
            attachment_id: file.id,
            content_type: file.content_type.clone(),
            byte_size: file.byte_size,
            sha256: file.sha256.clone(),
            original_filename: file.original_filename.clone(),
            content_base64: BASE64_STANDARD.encode(chunks.concat()),
        })
    }

    pub(crate) async fn read(&self, id: FileId, range: Option<Range<u64>>) -> ApiResult<Content> {
        let reading = reading::read(self.0.clone(), path_of(id), range);
        let chunks = reading.await.map_err(unavailable)?;
        let logged = chunks.inspect_err(|error| tracing::error!(%error, "a download broke off"));
        Ok(logged.boxed())
    }

    pub(crate) async fn remove(&self, id: FileId) -> ApiResult<()> {
        match self.0.delete(&path_of(id)).await {
            Err(object_store::Error::NotFound { .. }) => Ok(()),
            removed => removed.map_err(unavailable),
        }
    }
}

fn path_of(id: FileId) -> Path {
    id.to_string().into()
}

/// Logs the cause, which may name the operator's bucket or folder, and keeps it out of the reply.
pub(crate) fn unavailable(error: impl std::fmt::Display) -> ApiError {
    tracing::error!(%error, "file store unavailable");
    ErrorCode::Unavailable
        .because("The file store is full or unavailable; the server's log has the cause")
}
