//! Puts a world back as it was, after a request that wrote.

use std::fs;
use std::path::{Path, PathBuf};

use foldback_testkit::*;

#[derive(Default)]
pub struct Snapshot {
    files: Vec<(PathBuf, Vec<u8>)>,
}

impl Snapshot {
    pub async fn take(app: &App, file_store: &Path) -> Self {
        app.sql(include_str!("snapshot.sql")).await;
        let mut files = Vec::new();
        for entry in file_store.read_dir().unwrap() {
            let path = entry.unwrap().path();
            if path.is_file() {
                let bytes = fs::read(&path).unwrap();
                files.push((path, bytes));
            }
        }
        Self { files }
    }

    pub async fn restore(&self, app: &App) {
        app.sql("CALL snapshot.restore()").await;
        for (path, bytes) in &self.files {
            if !path.exists() {
                fs::write(path, bytes).unwrap();
            }
        }
    }
}
