//! A PostgreSQL of Foldback's own, under the data folder.
//!
//! It listens on no port. Its socket is in a folder that only its account can enter, which is why it can
//! trust whoever connects.

mod cluster;
mod log;
mod programs;

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail};
use cluster::Cluster;
pub use programs::Programs;
use sqlx::postgres::PgConnectOptions;
use tokio::process::Child;

const LOG_CHECK_INTERVAL: Duration = Duration::from_secs(60);
const RESTART_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Owns the folder until it exits.
    Server,
    /// Borrows a running server's PostgreSQL, or runs one for a moment.
    Command,
}

pub struct LocalPostgres {
    cluster: Cluster,
    /// None when it is the server's.
    process: Option<Child>,
    /// Held by a command throughout, and by a server while it starts or stops.
    startup_lock: File,
    server_lock: File,
}

impl LocalPostgres {
    pub async fn open(data_dir: &Path, purpose: Purpose) -> anyhow::Result<Self> {
        let in_folder = || format!("cannot use the data folder {}", data_dir.display());
        let lock_file = |name| {
            File::options()
                .create(true)
                .append(true)
                .open(data_dir.join(name))
                .with_context(in_folder)
        };
        let startup_lock = lock_file("startup.lock")?;
        let server_lock = lock_file("server.lock")?;
        tokio::task::block_in_place(|| startup_lock.lock())?;
        let served = match server_lock.try_lock() {
            Ok(()) => false,
            Err(TryLockError::WouldBlock) => true,
            Err(TryLockError::Error(error)) => return Err(error).with_context(in_folder),
        };
        if served && purpose == Purpose::Server {
            bail!(
                "another Foldback server is using {}; stop it, or choose another --data-dir",
                data_dir.display()
            );
        }
        let cluster = Cluster::at(data_dir).with_context(in_folder)?;
        let process = if served {
            None
        } else {
            Some(cluster.start().await?)
        };
        Ok(Self {
            cluster,
            process,
            startup_lock,
            server_lock,
        })
    }

    pub fn connect_options(&self) -> PgConnectOptions {
        self.cluster.connect_options()
    }

    pub fn url(&self) -> anyhow::Result<url::Url> {
        self.cluster.url()
    }

    pub async fn supervise(&mut self) -> anyhow::Error {
        if let Err(error) = self.startup_lock.unlock() {
            return error.into();
        }
        while let Some(process) = &mut self.process {
            self.cluster.rotate_log();
            let Ok(status) = tokio::time::timeout(LOG_CHECK_INTERVAL, process.wait()).await else {
                continue;
            };
            tracing::error!(?status, "PostgreSQL stopped; starting it again");
            // A full disk keeps it down until there is room. Requests get 503 meanwhile.
            *process = loop {
                match self.cluster.start().await {
                    Ok(started) => break started,
                    Err(error) => tracing::error!("{error:#}"),
                }
                self.cluster.rotate_log();
                tokio::time::sleep(RESTART_INTERVAL).await;
            };
        }
        std::future::pending().await
    }

    pub async fn close(self) -> anyhow::Result<()> {
        if let Some(mut process) = self.process {
            tokio::task::block_in_place(|| self.startup_lock.lock())?;
            self.cluster.stop().await?;
            process.wait().await?;
        }
        // First, so that whoever waits for the other lock finds no server.
        drop(self.server_lock);
        Ok(())
    }
}
