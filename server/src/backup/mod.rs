//! A backup's folder.

mod dump;
mod libpq;
mod restore;
mod save;
mod workspaces;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::Context;
use foldback_service::maintenance::StoredFile;
pub use restore::Restore;
pub use save::Backup;

const FORMAT: u32 = 1;
const MANIFEST: &str = "backup.json";
const DUMP: &str = "database.dump";

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    format: u32,
    created_at: chrono::DateTime<chrono::Utc>,
    migration: i64,
    schema: String,
    postgres_version: u32,
    files: Vec<StoredFile>,
    /// A line about each file that the backup lacks.
    #[serde(default)]
    bad_files: Vec<String>,
}

impl Manifest {
    /// None if it lacks nothing.
    fn what_it_lacks(&self) -> Option<String> {
        if self.bad_files.is_empty() {
            return None;
        }
        let count = self.bad_files.len();
        let list = self.bad_files.join("\n  ");
        Some(format!("lacks {count} of its files:\n  {list}"))
    }
}

fn write_new(path: &Path, text: String) -> anyhow::Result<()> {
    let write = || {
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(path)?;
        file.write_all(text.as_bytes())?;
        file.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
