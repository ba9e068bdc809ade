//! `foldback backup` and `foldback restore`.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use foldback_service::Settings;
use foldback_service::agents::SecretKey;
use foldback_service::files::FileStore;
use foldback_service::maintenance::{Snapshot, StoredFile, is_empty, latest_migration};
use percent_encoding::percent_decode_str;
use tokio::process::Command;

use crate::database::{Database, Storage};
use crate::files;
use crate::postgres::{Programs, Purpose};
use crate::secret_key::{KEY_FILE, KeySource, check_key};

const FORMAT: u32 = 1;
const MANIFEST: &str = "backup.json";
const DUMP: &str = "database.dump";

#[derive(serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct Manifest {
    format: u32,
    created_at: chrono::DateTime<chrono::Utc>,
    migration: i64,
    postgres_version: u32,
    files: Vec<StoredFile>,
}

#[derive(clap::Args)]
pub struct Backup {
    /// The folder to make
    #[arg(env = "FOLDBACK_BACKUP")]
    folder: PathBuf,
    #[command(flatten)]
    secrets: KeySource,
}

impl Backup {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let is_free = self.folder.read_dir().map_or(!self.folder.exists(), |mut entries| entries.next().is_none());
        ensure!(is_free, "{} exists; name a new folder", self.folder.display());
        storage.require_installed()?;
        let (key, mut settings) = (self.secrets.key(storage)?, Settings::default());
        settings.secret_key = Some(key.clone());
        let database = storage.open_as_it_is(Purpose::Command, settings).await?;
        let written = self.write(&database, &storage.files()?, &key).await;
        database.close().await?;
        println!("Saved the database, {} files and the secret key in {}.", written?, self.folder.display());
        Ok(())
    }

    /// Under another name until it is whole. Returns the number of files.
    async fn write(&self, database: &Database, store: &FileStore, key: &SecretKey) -> anyhow::Result<usize> {
        ensure!(!is_empty(&database.service).await?, "this database is empty; check --data-dir or DATABASE_URL");
        check_key(&database.service, false).await?;
        let target = std::path::absolute(&self.folder)?;
        let parent = target.parent().unwrap_or(&target);
        let mut draft = tempfile::Builder::new();
        let draft = draft.prefix("unfinished-backup-").permissions(fs::Permissions::from_mode(0o700));
        let draft = draft.tempdir_in(parent).with_context(|| format!("cannot write in {}", parent.display()))?;

        let (created_at, snapshot) = (chrono::Utc::now(), Snapshot::take(&database.service).await?);
        let dump = draft.path().join(DUMP);
        let options = ["--format=custom", "--snapshot", &snapshot.name, "--file"];
        run(client("pg_dump", snapshot.postgres_version, database)?.args(options).arg(&dump)).await?;
        StoredFile::copy_all(&snapshot.files, store, &files::open(draft.path())?).await?;
        let Snapshot { migration, postgres_version, files, .. } = snapshot;
        let manifest = Manifest { format: FORMAT, created_at, migration, postgres_version, files };
        write_new(&draft.path().join(KEY_FILE), format!("{}\n", key.to_hex()))?;
        write_new(&draft.path().join(MANIFEST), serde_json::to_string_pretty(&manifest)?)?;
        File::open(draft.path())?.sync_all()?;
        fs::rename(draft.path(), &target).with_context(|| format!("cannot make {}", target.display()))?;
        File::open(parent)?.sync_all()?;
        Ok(manifest.files.len())
    }
}

#[derive(clap::Args)]
pub struct Restore {
    /// A folder that `foldback backup` made
    #[arg(env = "FOLDBACK_BACKUP")]
    folder: PathBuf,
}

impl Restore {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let manifest = self.manifest().with_context(|| format!("cannot restore {}", self.folder.display()))?;
        let database = storage.open_as_it_is(Purpose::Server, Settings::default()).await?;
        let restored = self.fill(storage, &database, &manifest).await;
        restored.and(database.close().await)?;
        println!(
            "Restored the backup of {}, with {} files.",
            manifest.created_at.format("%F %T UTC"),
            manifest.files.len()
        );
        Ok(())
    }

    fn manifest(&self) -> anyhow::Result<Manifest> {
        let text = fs::read(self.folder.join(MANIFEST)).with_context(|| format!("it has no readable {MANIFEST}"))?;
        let manifest: Manifest = serde_json::from_slice(&text).with_context(|| format!("its {MANIFEST} is damaged"))?;
        ensure!(
            manifest.format <= FORMAT && manifest.migration <= latest_migration(),
            "a later release of Foldback made it"
        );
        Ok(manifest)
    }

    /// The database comes last and in one transaction, so a restore that fails can be run again.
    async fn fill(&self, storage: &Storage, database: &Database, manifest: &Manifest) -> anyhow::Result<()> {
        ensure!(
            is_empty(&database.service).await?,
            "the database is not empty; restore into a new --data-dir, or an empty DATABASE_URL"
        );
        let key = fs::read_to_string(self.folder.join(KEY_FILE))
            .with_context(|| format!("the backup has no readable {KEY_FILE}"))?;
        key.parse::<SecretKey>().map_err(|problem| anyhow!("the backup's {KEY_FILE} is damaged: {problem}"))?;
        let key_file = storage.data_dir()?.join(KEY_FILE);
        match fs::read_to_string(&key_file) {
            Ok(present) => {
                ensure!(present.trim() == key.trim(), "{} holds another key; move it away", key_file.display())
            }
            Err(_) => write_new(&key_file, key)?,
        }
        if !manifest.files.is_empty() {
            let saved = FileStore::in_folder(&self.folder.join(files::FOLDER))?;
            StoredFile::copy_all(&manifest.files, &saved, &storage.files()?).await?;
        }
        let options = ["--single-transaction", "--no-owner", "--no-privileges", "--no-comments"];
        run(client("pg_restore", manifest.postgres_version, database)?.args(options).arg(self.folder.join(DUMP)))
            .await?;
        run(client("psql", 0, database)?.args(["--no-psqlrc", "--command", "ANALYZE"])).await
    }
}

/// The password goes in the environment, because other users can read the arguments.
fn client(program: &str, version: u32, database: &Database) -> anyhow::Result<Command> {
    let (mut command, mut url) = (Command::from(Programs::client(program, version)?), database.url.clone());
    let (passwords, others): (Vec<_>, Vec<_>) =
        database.url.query().unwrap_or_default().split('&').partition(|pair| pair.starts_with("password="));
    if let Some(password) = passwords.last().and_then(|pair| pair.strip_prefix("password=")).or(database.url.password())
    {
        command.env("PGPASSWORD", &*percent_decode_str(password).decode_utf8_lossy());
    }
    // It fails only where there can be no password.
    let _ = url.set_password(None);
    url.set_query(Some(&*others.join("&")).filter(|query| !query.is_empty()));
    command.args(["--no-password", "--dbname", url.as_str()]).kill_on_drop(true);
    Ok(command)
}

async fn run(command: &mut Command) -> anyhow::Result<()> {
    let output = command.output().await?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim_end());
    Ok(())
}

fn write_new(path: &Path, text: String) -> anyhow::Result<()> {
    let file = File::options().write(true).create_new(true).mode(0o600).open(path);
    let written = file.and_then(|mut file| file.write_all(text.as_bytes()).and_then(|()| file.sync_all()));
    written.with_context(|| format!("cannot write {}", path.display()))
}
