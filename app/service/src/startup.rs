//! Makes a [`Service`]: the kernel, connected to the domains' subscribers.

use sqlx::PgPool;
use sqlx::postgres::PgConnectOptions;

use crate::kernel::pool::{self, QUIET};
use crate::kernel::{Service, Settings};
use crate::migrations::{MIGRATIONS, migrate};
use crate::subscribers;

impl Service {
    /// Over a database that is already migrated.
    pub fn new(pool: PgPool, settings: Settings) -> Self {
        Self::with_subscribers(pool, settings, subscribers::ALL)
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
        let pool = pool::connect(options, connections, &settings).await?;
        Ok(Self::new(pool, settings))
    }
}
