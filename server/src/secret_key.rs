//! Where the key for stored secrets comes from.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, anyhow};
use foldback_service::{SecretKey, Service, adopt_secret_key};

use crate::database::Storage;

pub const KEY_FILE: &str = "secret.key";

#[derive(clap::Args)]
pub struct KeySource {
    /// 64 hexadecimal digits that encrypt stored secrets; without it, secret.key in the data folder does
    #[arg(
        long,
        env = "FOLDBACK_SECRET_KEY",
        hide_env_values = true,
        value_name = "HEX"
    )]
    secret_key: Option<String>,
}

impl KeySource {
    /// Makes one if there is none.
    pub fn key(&self, storage: &Storage) -> anyhow::Result<SecretKey> {
        if let Some(key) = self.given()? {
            return Ok(key);
        }
        let path = storage.data_dir()?.join(KEY_FILE);
        read_or_create(&path).with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn existing_key(&self, storage: &Storage) -> anyhow::Result<Option<SecretKey>> {
        let exists = self.given()?.is_some() || storage.data_dir()?.join(KEY_FILE).exists();
        if !exists {
            return Ok(None);
        }
        self.key(storage).map(Some)
    }

    /// Parsed here, because clap would print a mistyped key.
    fn given(&self) -> anyhow::Result<Option<SecretKey>> {
        let text = self.secret_key.as_deref().unwrap_or_default();
        if text.trim().is_empty() {
            return Ok(None);
        }
        let key = text
            .parse()
            .map_err(|problem| anyhow!("--secret-key: {problem}"))?;
        Ok(Some(key))
    }
}

/// With `abandon`, it gives up the secrets that another key encrypted.
pub async fn check_key(service: &Service, abandon: bool) -> anyhow::Result<()> {
    let remedy = "Restore secret.key or FOLDBACK_SECRET_KEY, or serve once with --abandon-secrets.";
    adopt_secret_key(service, abandon)
        .await
        .map_err(|error| anyhow!("{error}. {remedy}"))
}

fn read_or_create(path: &Path) -> anyhow::Result<SecretKey> {
    let mut file = File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)?;
    file.lock()?;
    if file.metadata()?.len() == 0 {
        let line = format!("{}\n", SecretKey::generate()?.to_hex());
        file.write_all(line.as_bytes())?;
        file.sync_all()?;
    }
    fs::read_to_string(path)?
        .parse()
        .map_err(|problem| anyhow!("{problem}"))
}
