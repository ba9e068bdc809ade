//! A backup's folder, and the programs that read and write its database.

mod restore;
mod save;
mod workspaces;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, ensure};
use foldback_service::maintenance::StoredFile;
use percent_encoding::percent_decode_str;
pub use restore::Restore;
pub use save::Backup;
use tokio::process::Command;
use url::Url;

use crate::postgres::Programs;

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

/// The password goes in the environment, because other users can read the arguments.
fn client(program: &str, version: u32, database: &Url) -> anyhow::Result<Command> {
    let (mut command, mut url) = (
        Command::from(Programs::client(program, version)?),
        database.clone(),
    );
    let in_query = database
        .query_pairs()
        .find_map(|(name, value)| (name == "password").then_some(value));
    if let Some(password) = in_query.or(database
        .password()
        .map(|text| percent_decode_str(text).decode_utf8_lossy()))
    {
        command.env("PGPASSWORD", &*password);
    }
    // It fails only where there can be no password.
    let _ = url.set_password(None);
    let others = Vec::from_iter(
        database
            .query()
            .unwrap_or_default()
            .split('&')
            .filter(|pair| !pair.starts_with("password=")),
    );
    // PostgreSQL's programs do not take `+` for a space.
    url.set_query(Some(&*others.join("&").replace('+', "%20")).filter(|query| !query.is_empty()));
    command
        .args(["--no-password", "--dbname", url.as_str()])
        .kill_on_drop(true);
    Ok(command)
}

async fn run(command: &mut Command) -> anyhow::Result<()> {
    let output = command.output().await?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr).trim_end()
    );
    Ok(())
}

fn write_new(path: &Path, text: String) -> anyhow::Result<()> {
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(0o600)
        .open(path);
    let written = file.and_then(|mut file| {
        file.write_all(text.as_bytes())
            .and_then(|()| file.sync_all())
    });
    written.with_context(|| format!("cannot write {}", path.display()))
}
