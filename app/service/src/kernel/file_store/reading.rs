//! Reads a file from the store, however long that takes.
//!
//! An S3 request has a time limit that covers its whole body, and S3 closes a connection that a slow
//! reader leaves idle. So when a reply breaks off, the rest is asked for. A reply that brought no
//! byte ends the read, which is how a stalled store is given up on.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::path::Path;
use object_store::{GetOptions, ObjectStore};

use super::Content;

pub(super) async fn read(
    store: Arc<dyn ObjectStore>,
    path: Path,
    range: Option<Range<u64>>,
) -> object_store::Result<Content> {
    let reply = Reply::ask(store, path, range).await?;
    Ok(stream::try_unfold(reply, Reply::next_chunk).boxed())
}

struct Reply {
    store: Arc<dyn ObjectStore>,
    path: Path,
    chunks: Content,
    unread: Range<u64>,
    brought_bytes: bool,
}

impl Reply {
    async fn ask(
        store: Arc<dyn ObjectStore>,
        path: Path,
        range: Option<Range<u64>>,
    ) -> object_store::Result<Self> {
        let options = GetOptions {
            range: range.map(Into::into),
            ..GetOptions::default()
        };
        let found = store.get_opts(&path, options).await?;
        Ok(Self {
            store,
            path,
            unread: found.range.clone(),
            chunks: found.into_stream(),
            brought_bytes: false,
        })
    }

    async fn next_chunk(mut self) -> object_store::Result<Option<(Bytes, Self)>> {
        while !self.unread.is_empty() {
            match self.chunks.try_next().await {
                Ok(Some(chunk)) => {
                    self.unread.start += chunk.len() as u64;
                    self.brought_bytes |= !chunk.is_empty();
                    return Ok(Some((chunk, self)));
                }
                Ok(None) => break,
                // A file never changes, so the rest fits what has been read.
                Err(_) if self.brought_bytes => {
                    self = Self::ask(self.store, self.path, Some(self.unread)).await?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}
