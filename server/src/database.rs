//! Chooses between the operator's PostgreSQL and our own, and opens the service on it.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use foldback_service::{MIGRATIONS, Service, Settings};

use crate::postgres::{LocalPostgres, Purpose};

#[derive(clap::Args)]
pub struct Storage {
    /// Where Foldback keeps its data
    #[arg(long, global = true, env = "FOLDBACK_DATA_DIR", default_value = "data", value_name = "FOLDER")]
    data_dir: PathBuf,
    /// An external PostgreSQL, version 15 or later; without it, Foldback runs its own
    #[arg(long, global = true, env = "DATABASE_URL", hide_env_values = true, value_name = "URL")]
    database_url: Option<String>,
    /// The most connections to keep to the database
    #[arg(long, global = true, env = "FOLDBACK_DB_CONNECTIONS", default_value_t = 16, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=90))]
    db_connections: u32,
}

pub struct Database {
    pub service: Service,
    local: Option<LocalPostgres>,
}

impl Storage {
    /// Made, closed to other users, if it is not there.
    pub fn data_dir(&self) -> anyhow::Result<&Path> {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.data_dir);
        made.with_context(|| format!("cannot use the data folder {}", self.data_dir.display()))?;
        Ok(&self.data_dir)
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        self.open(Purpose::Command, Settings::default()).await?.close().await?;
        println!(
            "The database is up to date, at migration {}.",
            MIGRATIONS.iter().map(|file| file.version).max().unwrap_or_default()
        );
        Ok(())
    }

    pub async fn open(&self, purpose: Purpose, settings: Settings) -> anyhow::Result<Database> {
        let (options, local) = match self.database_url.as_deref().map(str::trim).filter(|url| !url.is_empty()) {
            Some(url) => (url.parse().context("DATABASE_URL is not a PostgreSQL URL")?, None),
            None => {
                let local = LocalPostgres::open(self.data_dir()?, purpose).await?;
                (local.connect_options(), Some(local))
            }
        };
        let opened = Service::open(options, self.db_connections, settings).await;
        // As text, because these errors repeat their causes.
        match opened.map_err(|error| anyhow!("cannot open the database: {error}")) {
            Ok(service) => Ok(Database { service, local }),
            Err(error) => {
                if let Some(local) = local {
                    local.close().await?;
                }
                Err(error)
            }
        }
    }
}

impl Database {
    /// Lets other commands use the database, and restarts our own PostgreSQL whenever it dies.
    /// Returns only if that fails.
    pub async fn supervise(&mut self) -> anyhow::Error {
        match &mut self.local {
            Some(local) => local.supervise().await,
            None => std::future::pending().await,
        }
    }

    pub async fn close(self) -> anyhow::Result<()> {
        // A request that outlived the drain may still hold a connection.
        let _ = tokio::time::timeout(std::time::Duration::from_secs(5), self.service.close()).await;
        match self.local {
            Some(local) => local.close().await,
            None => Ok(()),
        }
    }
}
