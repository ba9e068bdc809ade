//! `foldback backup`.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use foldback_service::maintenance::{Snapshot, StoredFile, is_empty};
use foldback_service::{FileStore, SecretKey, Settings};
use tempfile::TempDir;

use super::{DUMP, FORMAT, MANIFEST, Manifest, dump, workspaces, write_new};
use crate::database::{Database, Storage};
use crate::postgres::Purpose;
use crate::secret_key::{KEY_FILE, KeySource, check_key};
use crate::{files, signals};

#[derive(clap::Args)]
pub struct Backup {
    /// A new or empty folder
    #[arg(env = "FOLDBACK_BACKUP")]
    folder: PathBuf,
    #[command(flatten)]
    secrets: KeySource,
}

impl Backup {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let is_free = match self.folder.read_dir() {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => !self.folder.exists(),
        };
        ensure!(
            is_free,
            "{} exists; name a new or empty folder",
            self.folder.display()
        );
        storage.require_installed()?;
        let data_dir = storage.data_dir()?;
        let key = self.secrets.existing_key(storage)?;
        let store = storage.files()?;
        let mut settings = Settings::default();
        settings.secret_key.clone_from(&key);
        let stop = signals::stop_request()?;
        let database = storage.open_as_it_is(Purpose::Command, settings).await?;
        let writing = self.write(&database, &store, data_dir, key.as_ref());
        let written = signals::unless(stop, writing).await;
        database.close().await?;
        let manifest = written?;
        let with_key = if key.is_some() {
            "the secret key"
        } else {
            "no secret key, since there is none here"
        };
        println!(
            "Saved the database, {} files, the workspaces and {with_key}, in {}.",
            manifest.files.len(),
            self.folder.display()
        );
        if let Some(lack) = manifest.what_it_lacks() {
            bail!("the backup can be restored, but {lack}");
        }
        Ok(())
    }

    /// The manifest comes last, and shows that the backup is finished.
    async fn write(
        &self,
        database: &Database,
        store: &FileStore,
        data_dir: &Path,
        key: Option<&SecretKey>,
    ) -> anyhow::Result<Manifest> {
        let has_no_data = is_empty(&database.service).await?;
        ensure!(
            !has_no_data,
            "this database is empty; check --data-dir or DATABASE_URL"
        );
        check_key(&database.service, false).await?;
        for name in workspaces::FOLDERS {
            let copied = std::path::absolute(data_dir.join(name))?;
            ensure!(
                !std::path::absolute(&self.folder)?.starts_with(copied),
                "a backup cannot go among the {name}, which it copies"
            );
        }
        let draft = self
            .make_draft_folder()
            .with_context(|| format!("cannot write in {}", self.folder.display()))?;

        let created_at = chrono::Utc::now();
        let snapshot = Snapshot::take(&database.service).await?;
        dump::write(database, &snapshot, &draft.path().join(DUMP)).await?;
        let copies = files::open(draft.path())?;
        let (files, mut bad_files) = StoredFile::copy_sound(snapshot.files, store, &copies).await?;
        let bad_workspace_files = workspaces::save(data_dir, draft.path()).await?;
        bad_files.extend(bad_workspace_files);
        if let Some(key) = key {
            write_new(&self.folder.join(KEY_FILE), format!("{}\n", key.to_hex()))?;
        }
        for name in [DUMP, files::FOLDER].into_iter().chain(workspaces::FOLDERS) {
            fs::rename(draft.path().join(name), self.folder.join(name))?;
        }
        let manifest = Manifest {
            format: FORMAT,
            created_at,
            migration: snapshot.migration,
            schema: snapshot.schema,
            postgres_version: snapshot.postgres_version,
            files,
            bad_files,
        };
        write_new(
            &self.folder.join(MANIFEST),
            serde_json::to_string_pretty(&manifest)?,
        )?;
        File::open(&self.folder)?.sync_all()?;
        Ok(manifest)
    }

    /// It is removed if the backup is interrupted.
    fn make_draft_folder(&self) -> std::io::Result<TempDir> {
        files::make_private_folder(&self.folder)?;
        fs::set_permissions(&self.folder, fs::Permissions::from_mode(0o700))?;
        TempDir::with_prefix_in("unfinished-", &self.folder)
    }
}
