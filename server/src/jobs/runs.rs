//! Moves the queue of runs along.

use std::sync::Arc;
use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::jobs::{Claims, Job, OnShutdown, Schedule, Trigger};
use foldback_service::runs::queue;
use foldback_service::{Service, runs};

use crate::runner::{RunnerSettings, carry_out};

/// Ends the runs that are overdue, and queues those of agents whose timer is due.
pub struct KeepUpRuns;

impl Job for KeepUpRuns {
    const NAME: &'static str = "keep up runs";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));
    /// So that it stops first. Runs that are being stopped renew no lease, and it would take them for lost.
    const ON_SHUTDOWN: OnShutdown = OnShutdown::Wait;

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        runs::keep_up(service).await
    }
}

/// Takes runs from the queue and carries them out.
pub struct StartRuns {
    settings: Arc<RunnerSettings>,
}

impl StartRuns {
    pub fn new(settings: RunnerSettings) -> Self {
        Self {
            settings: Arc::new(settings),
        }
    }
}

impl Job for StartRuns {
    const NAME: &'static str = "start runs";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1)).and_on(Trigger::RunEvent);
    /// The runs under way stop their agents, and are recorded as interrupted.
    const ON_SHUTDOWN: OnShutdown = OnShutdown::Wait;

    fn max_claims(&self) -> usize {
        self.settings.max_runs
    }

    async fn step(&self, service: &Service, claims: &Claims) -> ApiResult<()> {
        let work = |run, slot| carry_out(run, slot, service.clone(), self.settings.clone());
        claims.take_next(queue::claim(service), work).await
    }
}
