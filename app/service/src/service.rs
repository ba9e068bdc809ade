//! What every operation runs on: the database and the operator's settings.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldback_model::{Activity, PrivacyMode};
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{Connection, PgPool};
use tokio::sync::Semaphore;
use uuid::Uuid;

use crate::access::{self, Holder};
use crate::agents::SecretKey;
use crate::batch::Batch;
use crate::files::FileStore;
use crate::live::Notices;
use crate::migrations::{MIGRATIONS, migrate};
use crate::overview::activity::{self, Untold};
use crate::runs::LaunchPolicy;

/// Each hash takes 19 MB, so a burst of sign-ins queues rather than fills the memory.
const CONCURRENT_HASHES: usize = 2;
const QUIET: (&str, &str) = ("client_min_messages", "warning");

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Wrong passwords allowed per account and address in a quarter of an hour.
    pub sign_in_attempts: i32,
    /// Command-line sign-ins that may wait for approval, per address.
    pub waiting_sign_ins: u32,
    /// Codes for linking a chat identity that a person may ask for in a minute.
    pub link_codes: u32,
    /// How long a request waits for a free connection.
    pub pool_wait: Duration,
    /// Without one, no secret can be stored.
    pub secret_key: Option<SecretKey>,
    pub files: FileStore,
    pub max_upload_bytes: u64,
    pub launch: LaunchPolicy,
    /// The folder that holds execution workspaces.
    pub workspaces: PathBuf,
    /// Anything but `enforce` takes effect only on the connections that [`Service::connect`] makes.
    pub privacy_mode: PrivacyMode,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            sign_in_attempts: 10,
            waiting_sign_ins: 100,
            // Enough to mend a typing error, and too few to pester someone else.
            link_codes: 3,
            pool_wait: Duration::from_secs(10),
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
    pub(crate) holders: Batch<Uuid, Option<Holder>>,
    pub(crate) news: Batch<Untold, Vec<Activity>>,
    pub(crate) hashers: Arc<Semaphore>,
    pub(crate) password_checks: Arc<Semaphore>,
}

impl Service {
    /// Over a database that is already migrated.
    pub fn new(pool: PgPool, settings: Settings) -> Self {
        let turns = || Arc::new(Semaphore::new(CONCURRENT_HASHES));
        Self {
            holders: Batch::new(&pool, access::holders),
            news: Batch::new(&pool, activity::news),
            pool,
            settings: Arc::new(settings),
            notices: Notices::default(),
            hashers: turns(),
            password_checks: turns(),
        }
    }

    /// Migrates and connects.
    pub async fn open(
        options: PgConnectOptions,
        connections: u32,
        settings: Settings,
    ) -> sqlx::Result<Self> {
        for file in migrate(&options.clone().options([QUIET]), &MIGRATIONS).await? {
            tracing::debug!(file, "migrated");
        }
        Self::connect(options, connections, settings).await
    }

    /// Leaves the schema as it is.
    pub async fn connect(
        options: PgConnectOptions,
        connections: u32,
        settings: Settings,
    ) -> sqlx::Result<Self> {
        let relaxed = if settings.privacy_mode == PrivacyMode::Enforce {
            "off"
        } else {
            "on"
        };
        // Compiling a plan takes longer than running any of ours.
        let options = options.options([("jit", "off"), QUIET, ("foldback.relaxed", relaxed)]);
        let pool = PgPoolOptions::new()
            .max_connections(connections)
            .acquire_timeout(settings.pool_wait)
            // A connection that has just been used needs no ping; one that has rested may have lost its server.
            .test_before_acquire(false)
            .before_acquire(|connection, state| {
                Box::pin(async move {
                    Ok(state.idle_for < Duration::from_secs(1) || connection.ping().await.is_ok())
                })
            })
            .connect_with(options)
            .await?;
        Ok(Self::new(pool, settings))
    }

    /// How many connections to the database are open, and how many of them are free.
    pub fn connections(&self) -> (u32, usize) {
        (self.pool.size(), self.pool.num_idle())
    }

    /// Waits for the transactions in flight.
    pub async fn close(&self) {
        self.pool.close().await;
    }
}
