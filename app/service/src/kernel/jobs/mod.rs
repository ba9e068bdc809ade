//! Background work: timers, deliveries and sweeps.
//!
//! A [`Job`] says when it runs and what one step does. The [`JobRunner`] does the rest: it keeps the time, limits each
//! step, backs off after failures, survives panics, and stops everything in order.
//!
//! ```text
//! struct ChainAuditLog;
//!
//! impl Job for ChainAuditLog {
//!     const NAME: &'static str = "chain the audit log";
//!     const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));
//!
//!     async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
//!         audit::extend_chains(service).await
//!     }
//! }
//! ```
//!
//! Every server runs every job, so a step must be safe to run on several servers at once. Work that takes longer than
//! a step, such as a run or a delivery, is claimed under a lease and handed to [`Claims::take_next`].
//!
//! The list of jobs is in `server/src/jobs/mod.rs`.

mod claims;
mod schedule;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;

pub use claims::{Claims, Slot};
use foldback_model::ApiResult;
pub use schedule::{OnShutdown, Schedule, TimeLimit, Trigger};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use worker::Worker;

use crate::kernel::Service;

pub trait Job: Send + Sync + 'static {
    /// For the log.
    const NAME: &'static str;
    const SCHEDULE: Schedule;
    const TIME_LIMIT: TimeLimit = TimeLimit::Step;
    const ON_SHUTDOWN: OnShutdown = OnShutdown::Abandon;

    /// How many claimed items this server works on at once.
    fn max_claims(&self) -> usize {
        usize::MAX
    }

    /// After an error, the runner tries again later.
    fn step(
        &self,
        service: &Service,
        claims: &Claims,
    ) -> impl Future<Output = ApiResult<()>> + Send;
}

/// Dropping it stops its jobs too, but without waiting for them.
pub struct JobRunner {
    service: Service,
    waited_for: Group,
    abandoned: Group,
}

/// The jobs that have the same [`OnShutdown`], and so stop together.
#[derive(Default)]
struct Group {
    shutdown: CancellationToken,
    tasks: TaskTracker,
}

impl Group {
    async fn stop(&self) {
        self.shutdown.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

impl JobRunner {
    pub fn new(service: Service) -> Self {
        Self {
            service,
            waited_for: Group::default(),
            abandoned: Group::default(),
        }
    }

    /// Runs the job's first step now, and the others as its schedule says.
    pub fn start(&self, job: impl Job) {
        let worker = self.worker(job);
        let claims = worker.claims.clone();
        claims.spawn_task(worker.run());
    }

    /// Stops the jobs that are waited for, and then the others. So what an agent writes while it is being stopped is
    /// still sent out, and chained in the audit log.
    pub async fn stop(self) {
        self.waited_for.stop().await;
        self.abandoned.stop().await;
    }

    fn worker<J: Job>(&self, job: J) -> Worker<J> {
        let group = match J::ON_SHUTDOWN {
            OnShutdown::Wait => &self.waited_for,
            OnShutdown::Abandon => &self.abandoned,
        };
        let claims = Claims::new(&job, group.shutdown.clone(), group.tasks.clone());
        Worker {
            job,
            service: self.service.clone(),
            claims: Arc::new(claims),
            shutdown: group.shutdown.clone(),
            notices: None,
        }
    }
}

impl Drop for JobRunner {
    fn drop(&mut self) {
        self.waited_for.shutdown.cancel();
        self.abandoned.shutdown.cancel();
    }
}
