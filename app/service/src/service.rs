//! What every operation runs on: the database and the operator's settings.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldback_model::PrivacyMode;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgPool};
use tokio::sync::Semaphore;

use crate::agents::SecretKey;
use crate::files::FileStore;
use crate::live::Notices;
use crate::migrations::{MIGRATIONS, migrate};
use crate::runs::LaunchPolicy;

/// Each hash takes 19 MB, so a burst of sign-ins queues rather than fills the memory.
const CONCURRENT_HASHES: usize = 2;

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Wrong passwords allowed per account and address in a quarter of an hour.
    pub sign_in_attempts: i32,
    /// Without one, no secret can be stored.
    pub secret_key: Option<SecretKey>,
    pub files: FileStore,
    pub max_upload_bytes: u64,
    pub launch: LaunchPolicy,
    /// The folder that holds execution workspaces.
    pub workspaces: PathBuf,
    /// Anything but `enforce` takes effect only through [`Service::open`].
    pub privacy_mode: PrivacyMode,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sign_in_attempts: 10,
            secret_key: None,
            files: FileStore::default(),
            max_upload_bytes: 250 << 20,
            launch: LaunchPolicy::default(),
            workspaces: "workspaces".into(),
            privacy_mode: PrivacyMode::Enforce,
        }
    }
}

#[derive(Clone)]
pub struct Service {
    pub(crate) pool: PgPool,
    pub(crate) settings: Arc<Settings>,
    pub(crate) notices: Notices,
    pub(crate) hashers: Arc<Semaphore>,
    pub(crate) password_checks: Arc<Semaphore>,
}

impl Service {
    /// Over a database that is already migrated.
    pub fn new(pool: PgPool, settings: Settings) -> Self {
        let turns = || Arc::new(Semaphore::new(CONCURRENT_HASHES));
        Self {
            pool,
            settings: Arc::new(settings),
            notices: Notices::default(),
            hashers: turns(),
            password_checks: turns(),
        }
    }

    /// Connects and migrates.
    pub async fn open(options: PgConnectOptions, connections: u32, settings: Settings) -> sqlx::Result<Self> {
        let relaxed = if settings.privacy_mode == PrivacyMode::Enforce { "off" } else { "on" };
        // Compiling a plan takes longer than running any of ours.
        let options =
            options.options([("jit", "off"), ("client_min_messages", "warning"), ("foldback.relaxed", relaxed)]);
        for file in migrate(&options, &MIGRATIONS).await? {
            tracing::debug!(file, "migrated");
        }
        let pool = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(Duration::from_secs(10))
            // A connection that has just been used needs no ping; one that has rested may have lost its server.
            .test_before_acquire(false)
            .before_acquire(|connection, state| {
                Box::pin(async move { Ok(state.idle_for < Duration::from_secs(1) || connection.ping().await.is_ok()) })
            })
            .connect_with(options)
            .await?;
        Ok(Self::new(pool, settings))
    }

    /// Waits for the transactions in flight.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}
