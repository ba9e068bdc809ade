//! What every operation runs on: the database, the operator's settings, and this server's queues.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldback_model::{ApiError, ApiResult};
use sqlx::PgPool;
use tokio::sync::Semaphore;
use tokio::time::timeout;
use uuid::Uuid;

use super::access::{self, LiveCredential, Turns};
use super::batch::Batch;
use super::notices::Notices;
use super::writing::{LockQueues, Subscribers};
use super::{Settings, pool};

/// Each hash takes 19 MB, so a burst of sign-ins queues rather than fills the memory.
const CONCURRENT_HASHES: usize = 2;

type SharedValues = HashMap<TypeId, Arc<dyn Any + Send + Sync>>;

/// Cheap to clone. Its constructors are in `startup.rs`.
#[derive(Clone)]
pub struct Service {
    pub(crate) pool: PgPool,
    pub(crate) settings: Arc<Settings>,
    pub(crate) notices: Notices,
    pub(crate) hashers: Arc<Semaphore>,
    pub(crate) password_checks: Arc<Semaphore>,
    pub(super) subscribers: Subscribers,
    pub(super) lock_queues: LockQueues,
    pub(super) turns: Arc<Turns>,
    pub(super) live_credentials: Batch<Uuid, Option<LiveCredential>>,
    shared: Arc<Mutex<SharedValues>>,
}

impl Service {
    pub(crate) fn with_subscribers(
        pool: PgPool,
        settings: Settings,
        subscribers: Subscribers,
    ) -> Self {
        Self {
            notices: Notices::default(),
            hashers: Arc::new(Semaphore::new(CONCURRENT_HASHES)),
            password_checks: Arc::new(Semaphore::new(CONCURRENT_HASHES)),
            subscribers,
            lock_queues: LockQueues::new(pool::share(&pool)),
            turns: Arc::default(),
            live_credentials: Batch::new(&pool, settings.step_limit(), access::live_credentials),
            shared: Arc::default(),
            pool,
            settings: Arc::new(settings),
        }
    }

    /// The service's one value of this type, made on first use. A higher layer keeps its state here.
    pub(crate) fn shared<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        let mut values = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let existing = values.get(&TypeId::of::<T>()).cloned();
        if let Some(Ok(value)) = existing.map(Arc::downcast) {
            return value;
        }
        let value = Arc::new(make());
        values.insert(TypeId::of::<T>(), value.clone());
        value
    }

    /// Gives up on a request's work at the time limit. Dropping the work ends its query and rolls its change back.
    pub async fn in_time<T>(&self, work: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
        match self.settings.time_limit {
            Some(limit) => within(limit, work).await,
            None => work.await,
        }
    }

    /// For one step of a job, which tries again later. Without a limit, a database that stops answering would
    /// hold the job for ever.
    pub async fn step<T>(&self, work: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
        within(self.settings.step_limit(), work).await
    }

    /// How many connections to the database are open, and how many of them are free.
    pub fn connections(&self) -> (u32, usize) {
        (self.pool.size(), self.pool.num_idle())
    }

    /// Waits for the transactions in flight, unless their database has stopped answering.
    pub async fn close(&self) {
        let _ = timeout(self.settings.step_limit(), self.pool.close()).await;
    }
}

pub(crate) async fn within<T>(
    limit: Duration,
    work: impl Future<Output = ApiResult<T>>,
) -> ApiResult<T> {
    timeout(limit, work).await.unwrap_or_else(|_| {
        tracing::error!(?limit, "gave up on work that took too long");
        Err(ApiError::too_slow())
    })
}
