//! The folder that holds uploaded files.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use foldback_service::Service;
use foldback_service::files::{FileStore, sweep_files};

const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

pub fn open(data_dir: &Path) -> anyhow::Result<FileStore> {
    let (folder, started) = (data_dir.join("files"), SystemTime::now());
    let unusable = || format!("cannot use {}", data_dir.join("files").display());
    DirBuilder::new().recursive(true).mode(0o700).create(&folder).with_context(unusable)?;
    let store = FileStore::in_folder(&folder).with_context(unusable)?;
    // The store writes to `<id>#<n>` first, and cannot name what a killed server left there.
    std::thread::spawn(move || {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let is_old = || entry.metadata().and_then(|file| file.modified()).is_ok_and(|written| written < started);
            if entry.file_name().to_string_lossy().contains('#') && is_old() {
                let _ = fs::remove_file(entry.path());
            }
        }
    });
    Ok(store)
}

pub async fn keep_sweeping(service: Service) {
    loop {
        sweep_files(&service).await;
        tokio::time::sleep(SWEEP_INTERVAL).await;
    }
}
