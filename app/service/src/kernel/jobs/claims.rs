//! Work that a job claims under a lease, and that goes on beside the job's next steps.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, PoisonError};

use foldback_model::ApiResult;
use futures::FutureExt;
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::{Job, OnShutdown};

/// One job's claimed work. The lease itself is in the claimed row, so that it holds across servers.
pub struct Claims {
    job_name: &'static str,
    on_shutdown: OnShutdown,
    slots: Arc<Semaphore>,
    /// Asks for another step, because there may be more to claim.
    step_wanted: Arc<Notify>,
    shutdown: CancellationToken,
    tasks: TaskTracker,
}

impl Claims {
    pub(super) fn new<J: Job>(job: &J, shutdown: CancellationToken, tasks: TaskTracker) -> Self {
        let slot_count = job.max_claims().min(Semaphore::MAX_PERMITS);
        Self {
            job_name: J::NAME,
            on_shutdown: J::ON_SHUTDOWN,
            slots: Arc::new(Semaphore::new(slot_count)),
            step_wanted: Arc::default(),
            shutdown,
            tasks,
        }
    }

    /// If a slot is free, claims one item and starts `work` on it. Otherwise `claim` is never polled.
    ///
    /// The job's next step follows at once if something was claimed, and another when the work ends.
    pub async fn take_next<Item, Work>(
        &self,
        claim: impl Future<Output = ApiResult<Option<Item>>>,
        work: impl FnOnce(Item, Slot) -> Work,
    ) -> ApiResult<()>
    where
        Work: Future<Output = ()> + Send + 'static,
    {
        let Ok(permit) = self.slots.clone().try_acquire_owned() else {
            return Ok(());
        };
        let Some(item) = claim.await? else {
            return Ok(());
        };
        let slot = Slot {
            permit: Arc::new(Mutex::new(Some(permit))),
            step_wanted: self.step_wanted.clone(),
            shutdown: self.shutdown.clone(),
        };
        self.spawn(work(item, slot.clone()), slot);
        self.step_wanted.notify_one();
        Ok(())
    }

    fn spawn(&self, work: impl Future<Output = ()> + Send + 'static, slot: Slot) {
        let job_name = self.job_name;
        let guarded_work = async move {
            if AssertUnwindSafe(work).catch_unwind().await.is_err() {
                tracing::error!(job = job_name, "claimed work panicked");
            }
            slot.release();
        };
        self.spawn_task(guarded_work);
    }

    /// Starts a task that shutdown treats as the job has asked.
    pub(super) fn spawn_task(&self, task: impl Future<Output = ()> + Send + 'static) {
        let on_shutdown = self.on_shutdown;
        let shutdown = self.shutdown.clone();
        self.tasks.spawn(async move {
            match on_shutdown {
                OnShutdown::Wait => task.await,
                OnShutdown::Abandon => tokio::select! {
                    biased;
                    () = shutdown.cancelled() => {}
                    () = task => {}
                },
            }
        });
    }

    pub(super) async fn step_wanted(&self) {
        self.step_wanted.notified().await;
    }
}

/// The place that one claimed item takes among its job's [`Job::max_claims`], until its work ends.
#[derive(Clone)]
pub struct Slot {
    permit: Arc<Mutex<Option<OwnedSemaphorePermit>>>,
    step_wanted: Arc<Notify>,
    shutdown: CancellationToken,
}

impl Slot {
    /// Frees the place early, for work that from now on only waits.
    pub fn release(&self) {
        *self.permit.lock().unwrap_or_else(PoisonError::into_inner) = None;
        self.step_wanted.notify_one();
    }

    /// Returns once the job has been asked to stop.
    pub async fn shutdown(&self) {
        self.shutdown.cancelled().await;
    }
}
