//! `foldback restore`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use foldback_service::maintenance::{
    StoredFile, analyze, current_schema, is_empty, latest_migration,
};
use foldback_service::{FileStore, SecretKey, Settings};

use super::{DUMP, FORMAT, MANIFEST, Manifest, dump, workspaces, write_new};
use crate::database::{Database, Storage};
use crate::postgres::Purpose;
use crate::secret_key::KEY_FILE;
use crate::{files, signals};

#[derive(clap::Args)]
pub struct Restore {
    /// A folder that `foldback backup` filled
    #[arg(env = "FOLDBACK_BACKUP")]
    folder: PathBuf,
}

impl Restore {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        let manifest = self
            .manifest()
            .with_context(|| format!("cannot restore {}", self.folder.display()))?;
        let stop = signals::stop_request()?;
        let database = storage
            .open_as_it_is(Purpose::Server, Settings::default())
            .await?;
        let restored = signals::unless(stop, self.fill(storage, &database, &manifest)).await;
        let closed = database.close().await;
        restored.and(closed)?;
        println!(
            "Restored the backup of {}, with {} files.",
            manifest.created_at.format("%F %T UTC"),
            manifest.files.len()
        );
        if let Some(lack) = manifest.what_it_lacks() {
            println!("It {lack}");
        }
        Ok(())
    }

    fn manifest(&self) -> anyhow::Result<Manifest> {
        let text = fs::read(self.folder.join(MANIFEST))
            .with_context(|| format!("it has no readable {MANIFEST}"))?;
        let manifest: Manifest =
            serde_json::from_slice(&text).with_context(|| format!("its {MANIFEST} is damaged"))?;
        ensure!(
            manifest.format <= FORMAT && manifest.migration <= latest_migration(),
            "a later release of Foldback made it"
        );
        Ok(manifest)
    }

    /// The database comes last and in one transaction, so a restore that fails can be run again.
    async fn fill(
        &self,
        storage: &Storage,
        database: &Database,
        manifest: &Manifest,
    ) -> anyhow::Result<()> {
        let Manifest { schema, files, .. } = manifest;
        let has_no_data = is_empty(&database.service).await?;
        ensure!(
            has_no_data,
            "the database is not empty; restore into a new --data-dir, or an empty DATABASE_URL"
        );
        let target_schema = current_schema(&database.service).await?;
        ensure!(
            target_schema.as_ref() == Some(schema),
            "the backup's tables belong in the schema {schema}; give a DATABASE_URL whose search path starts with it"
        );
        if self.folder.join(KEY_FILE).exists() {
            self.restore_key(&storage.data_dir()?.join(KEY_FILE))?;
        }
        if !files.is_empty() {
            let source = FileStore::in_folder(&self.folder.join(files::FOLDER))?;
            StoredFile::copy_all(files, &source, &storage.files()?).await?;
        }
        workspaces::restore(&self.folder, storage.data_dir()?).await?;
        dump::load(database, manifest, &self.folder.join(DUMP)).await?;
        analyze(&database.service).await;
        Ok(())
    }

    fn restore_key(&self, target: &Path) -> anyhow::Result<()> {
        let key = fs::read_to_string(self.folder.join(KEY_FILE))
            .with_context(|| format!("cannot read the backup's {KEY_FILE}"))?;
        key.parse::<SecretKey>()
            .map_err(|problem| anyhow!("the backup's {KEY_FILE} is damaged: {problem}"))?;
        let Ok(present) = fs::read_to_string(target) else {
            return write_new(target, key);
        };
        ensure!(
            present.trim() == key.trim(),
            "{} holds another key; move it away",
            target.display()
        );
        Ok(())
    }
}
