//! A company's lock, and the queue for it.
//!
//! The lock itself is PostgreSQL's, so that it holds across servers. Each server also queues its own writers in
//! memory, in the same two modes. A writer that waits there holds no connection, so one company cannot use up the pool.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use foldback_model::{ApiError, ApiResult, CompanyId};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::{PartLock, Transaction};
use crate::kernel::Service;

/// A company is busy when nobody has got its lock for this long, although someone waits.
const BUSY_AFTER: Duration = Duration::from_millis(500);
const BUSY_CHECK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lock {
    /// For writes that only read the privacy tree. They run side by side.
    Shared,
    /// For writes that change the privacy tree or take authority away.
    Exclusive,
}

impl Lock {
    fn statement(self, company_id: CompanyId) -> String {
        let mode = if self == Self::Shared { "_shared" } else { "" };
        format!(
            "SELECT FROM pg_advisory_xact_lock{mode}({})",
            company_id.uuid().as_u64_pair().1.cast_signed()
        )
    }
}

/// This server's queue for each company.
#[derive(Clone)]
pub(crate) struct LockQueues {
    /// How many of one company's writers may hold a connection at once.
    width: u32,
    by_company: Arc<Mutex<HashMap<CompanyId, Arc<Queue>>>>,
}

/// First come, first served. A shared turn takes one place, and an exclusive turn takes them all.
struct Queue {
    width: u32,
    /// Requests wait here, and only the first of them for a place. The runner goes past the rest.
    entrance: tokio::sync::Mutex<()>,
    places: Arc<Semaphore>,
    moved_at: Mutex<Instant>,
    /// When the runner last found the lock held by another server.
    refused_at: Mutex<Option<Instant>>,
}

/// Nothing that is done under these mutexes can leave them half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LockQueues {
    pub fn new(width: u32) -> Self {
        Self {
            width,
            by_company: Arc::default(),
        }
    }

    fn of(&self, company_id: CompanyId) -> Arc<Queue> {
        let mut queues = locked(&self.by_company);
        let queue = queues.entry(company_id).or_insert_with(|| {
            Arc::new(Queue {
                width: self.width,
                places: Arc::new(Semaphore::new(self.width as usize)),
                moved_at: Mutex::new(Instant::now()),
                entrance: tokio::sync::Mutex::default(),
                refused_at: Mutex::default(),
            })
        });
        queue.clone()
    }
}

impl Queue {
    async fn turn(&self, lock: Lock) -> ApiResult<OwnedSemaphorePermit> {
        let _first = self.entrance.lock().await;
        self.next_turn(lock).await
    }

    async fn next_turn(&self, lock: Lock) -> ApiResult<OwnedSemaphorePermit> {
        let places = match lock {
            Lock::Shared => 1,
            Lock::Exclusive => self.width,
        };
        let turn = self.places.clone().acquire_many_owned(places).await;
        *locked(&self.moved_at) = Instant::now();
        turn.map_err(ApiError::internal)
    }

    fn stands_still(&self) -> bool {
        locked(&self.moved_at).elapsed() > BUSY_AFTER
    }

    fn was_just_refused(&self) -> bool {
        locked(&self.refused_at).is_some_and(|at| at.elapsed() < BUSY_AFTER)
    }
}

impl Transaction {
    /// Waits for the company's lock.
    pub async fn locked(service: &Service, company_id: CompanyId, lock: Lock) -> ApiResult<Self> {
        Self::locked_with(service, company_id, lock, None).await
    }

    /// Takes `part` in the same round trip as the company's lock.
    pub async fn locked_with(
        service: &Service,
        company_id: CompanyId,
        lock: Lock,
        part: Option<PartLock>,
    ) -> ApiResult<Self> {
        let turn = service.lock_queues.of(company_id).turn(lock).await?;
        let mut locking = lock.statement(company_id);
        if let Some(part) = part {
            locking = format!("{locking}; {}", part.statement());
        }
        Ok(Self::begin_with(service, Some(turn), &locking).await?)
    }

    /// For a job that serves every company. Behind a long change, this or any later statement of the transaction fails
    /// with [`ApiError::busy`], so call it within [`BusyCompanies::attempt`].
    pub async fn for_job(service: &Service, company_id: CompanyId, lock: Lock) -> ApiResult<Self> {
        let queue = service.lock_queues.of(company_id);
        if queue.was_just_refused() {
            return Err(ApiError::busy());
        }
        let mut waiting = pin!(queue.next_turn(lock));
        let turn = loop {
            match timeout(BUSY_CHECK, &mut waiting).await {
                Ok(turn) => break turn?,
                Err(_) if queue.stands_still() => return Err(ApiError::busy()),
                Err(_) => {}
            }
        };
        // The long change may be another server's, or may hold only a row that the job needs later.
        let patience = BUSY_AFTER.as_millis();
        let locking = format!(
            "SET LOCAL lock_timeout = {patience}; {}",
            lock.statement(company_id)
        );
        let begun = Self::begin_with(service, Some(turn), &locking).await;
        let begun = begun.map_err(ApiError::from);
        if is_busy(&begun) {
            *locked(&queue.refused_at) = Some(Instant::now());
        }
        begun
    }
}

/// The companies that a job has found busy in one pass. However much work one of them has, it delays the others once.
#[derive(Default)]
pub(crate) struct BusyCompanies(Vec<CompanyId>);

impl BusyCompanies {
    /// Does `work`, which begins with [`Transaction::for_job`]. None if the company is busy, now or earlier in the pass.
    pub async fn attempt<T>(
        &mut self,
        company_id: CompanyId,
        work: impl Future<Output = ApiResult<T>>,
    ) -> ApiResult<Option<T>> {
        if self.0.contains(&company_id) {
            return Ok(None);
        }
        let result = work.await;
        if is_busy(&result) {
            self.0.push(company_id);
            return Ok(None);
        }
        result.map(Some)
    }

    pub fn ids(&self) -> &[CompanyId] {
        &self.0
    }
}

fn is_busy<T>(result: &ApiResult<T>) -> bool {
    matches!(result, Err(error) if *error == ApiError::busy())
}
