//! Where the data is: the operator's PostgreSQL or our own, and a bucket or a folder.

mod waiting;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use foldback_service::maintenance::latest_migration;
use foldback_service::{FileStore, Service, Settings};
use percent_encoding::percent_decode_str;
use sqlx::ConnectOptions;
use sqlx::postgres::PgConnectOptions;
use url::Url;

use crate::files::{self, Bucket};
use crate::postgres::{LocalPostgres, Purpose};

const CLOSE_TIMEOUT: Duration = Duration::from_secs(5);
const NOT_A_URL: &str = "DATABASE_URL is not a PostgreSQL URL";

#[derive(clap::Args)]
pub struct Storage {
    /// Where Foldback keeps its data
    #[arg(
        long,
        global = true,
        env = "FOLDBACK_DATA_DIR",
        default_value = "data",
        value_name = "FOLDER"
    )]
    data_dir: PathBuf,
    /// An external PostgreSQL, version 15 or later; without it, Foldback runs its own
    #[arg(
        long,
        global = true,
        env = "DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    database_url: Option<String>,
    /// The most connections to keep to the database
    #[arg(
        long,
        global = true,
        env = "FOLDBACK_DB_CONNECTIONS",
        default_value_t = 16,
        value_name = "N"
    )]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=90))]
    db_connections: u32,
    /// Keep files in an S3 bucket, which the AWS_* variables give access to, rather than in the data folder
    #[arg(
        long,
        global = true,
        env = "FOLDBACK_S3",
        value_name = "s3://BUCKET[/PREFIX]"
    )]
    s3: Option<Bucket>,
}

pub struct Database {
    pub service: Service,
    /// How PostgreSQL's own programs reach it.
    pub url: Url,
    local: Option<LocalPostgres>,
}

impl Storage {
    /// Made, closed to other users, if it is not there.
    pub fn data_dir(&self) -> anyhow::Result<&Path> {
        let made = files::make_private_folder(&self.data_dir);
        made.with_context(|| format!("cannot use the data folder {}", self.data_dir.display()))?;
        Ok(&self.data_dir)
    }

    pub fn files(&self) -> anyhow::Result<FileStore> {
        match &self.s3 {
            Some(bucket) => bucket.open(),
            None => files::open(self.data_dir()?),
        }
    }

    pub async fn migrate(&self) -> anyhow::Result<()> {
        let database = self.open(Purpose::Command, Settings::default()).await?;
        database.close().await?;
        println!(
            "The database is up to date, at migration {}.",
            latest_migration()
        );
        Ok(())
    }

    pub async fn open(&self, purpose: Purpose, settings: Settings) -> anyhow::Result<Database> {
        self.reach(purpose, async |options| {
            Service::open(options, self.db_connections, settings).await
        })
        .await
    }

    /// Runs no migration.
    pub async fn open_as_it_is(
        &self,
        purpose: Purpose,
        settings: Settings,
    ) -> anyhow::Result<Database> {
        self.reach(purpose, async |options| {
            Service::connect(options, self.db_connections, settings).await
        })
        .await
    }

    /// Keeps a mistyped `--data-dir` from becoming a new installation.
    pub fn require_installed(&self) -> anyhow::Result<()> {
        let installed =
            self.external_url().is_some() || self.data_dir.join("postgres/data").exists();
        ensure!(
            installed,
            "{} holds no database; check --data-dir or DATABASE_URL",
            self.data_dir.display()
        );
        Ok(())
    }

    /// None when Foldback runs its own PostgreSQL.
    pub fn external_options(&self) -> anyhow::Result<Option<PgConnectOptions>> {
        let Some(text) = self.external_url() else {
            return Ok(None);
        };
        let (options, _) = parse_url(text)?;
        Ok(Some(options))
    }

    /// Returns once an external database takes a connection, or refuses one for good.
    pub async fn wait_for_database(&self) -> anyhow::Result<()> {
        match self.external_options()? {
            Some(options) => waiting::wait_for(&options).await.map_err(cannot_open),
            None => Ok(()),
        }
    }

    fn external_url(&self) -> Option<&str> {
        self.database_url
            .as_deref()
            .map(str::trim)
            .filter(|url| !url.is_empty())
    }

    async fn reach(
        &self,
        purpose: Purpose,
        connect: impl AsyncFnOnce(PgConnectOptions) -> sqlx::Result<Service>,
    ) -> anyhow::Result<Database> {
        let mut local = None;
        let (options, url) = match self.external_url() {
            Some(text) => parse_url(text)?,
            None => {
                let started = LocalPostgres::open(self.data_dir()?, purpose).await?;
                let postgres = local.insert(started);
                (postgres.connect_options(), postgres.url()?)
            }
        };
        match connect(options).await.map_err(cannot_open) {
            Ok(service) => Ok(Database {
                service,
                url,
                local,
            }),
            Err(error) => {
                if let Some(local) = local {
                    local.close().await?;
                }
                Err(error)
            }
        }
    }
}

fn parse_url(text: &str) -> anyhow::Result<(PgConnectOptions, Url)> {
    require_utf8(text).context(NOT_A_URL)?;
    let url = text.parse().context(NOT_A_URL)?;
    let options = PgConnectOptions::from_url(&url).context(NOT_A_URL)?;
    Ok((options, url))
}

/// sqlx sends only UTF-8, and would replace other bytes in a `password` parameter without a word.
pub fn require_utf8(url: &str) -> anyhow::Result<()> {
    ensure!(
        percent_decode_str(url).decode_utf8().is_ok(),
        "its percent-escapes are not UTF-8; write a percent sign itself as %25"
    );
    Ok(())
}

/// As text, because these errors repeat their causes.
fn cannot_open(error: sqlx::Error) -> anyhow::Error {
    anyhow!("cannot open the database: {error}")
}

/// None if it is reached over TCP.
pub fn socket_folder(database: &PgConnectOptions) -> Option<PathBuf> {
    let host = database.get_host();
    match database.get_socket() {
        Some(folder) => Some(folder.clone()),
        None if host.starts_with('/') => Some(host.into()),
        None => None,
    }
}

impl Database {
    /// Lets other commands use the database, and restarts our own PostgreSQL whenever it dies.
    pub async fn supervise(&mut self) -> anyhow::Error {
        match &mut self.local {
            Some(local) => local.supervise().await,
            None => std::future::pending().await,
        }
    }

    pub async fn close(self) -> anyhow::Result<()> {
        // A request that outlived the drain may still hold a connection.
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.service.close()).await;
        match self.local {
            Some(local) => local.close().await,
            None => Ok(()),
        }
    }
}
