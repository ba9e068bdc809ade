//! The folder or bucket that holds uploaded files.

use std::fs::{self, DirBuilder, DirEntry};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Context;
use foldback_service::FileStore;

pub const FOLDER: &str = "files";
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Clone)]
pub struct Bucket {
    name: String,
    prefix: String,
}

impl FromStr for Bucket {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected s3://BUCKET or s3://BUCKET/PREFIX";
        let url = url::Url::parse(text).map_err(|_| EXPECTED)?;
        if url.scheme() != "s3" {
            return Err(EXPECTED);
        }
        Ok(Self {
            name: url.host_str().ok_or(EXPECTED)?.into(),
            prefix: url.path().into(),
        })
    }
}

impl Bucket {
    pub fn open(&self) -> anyhow::Result<FileStore> {
        crate::outbound::choose_tls();
        FileStore::in_bucket(&self.name, &self.prefix)
            .with_context(|| format!("cannot use the bucket {}", self.name))
    }
}

/// Closed to other users.
pub fn make_private_folder(path: &Path) -> std::io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn open(data_dir: &Path) -> anyhow::Result<FileStore> {
    let folder = data_dir.join(FOLDER);
    let unusable = || format!("cannot use {}", folder.display());
    make_private_folder(&folder).with_context(unusable)?;
    FileStore::in_folder(&folder).with_context(unusable)
}

/// The store writes to `<id>#<n>` first, and cannot name what a killed server left there.
pub fn remove_abandoned_parts(folder: &Path) {
    let Ok(entries) = folder.read_dir() else {
        return;
    };
    for entry in entries.flatten() {
        let is_part = entry.file_name().to_string_lossy().contains('#');
        if is_part && age(&entry).is_some_and(|age| age > ABANDONED_AFTER) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn age(entry: &DirEntry) -> Option<Duration> {
    let modified_at = entry.metadata().ok()?.modified().ok()?;
    modified_at.elapsed().ok()
}
