//! Moves the queue of runs along.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::jobs::{Claims, Job, OnShutdown, Schedule, Trigger};
use foldback_service::runs::queue;
use foldback_service::{Service, metering, runs};

use crate::runner::{Runner, RunnerSettings, carry_out};

/// Ends the runs that are overdue, and queues those of agents whose timer is due.
pub struct KeepUpRuns;

impl Job for KeepUpRuns {
    const NAME: &'static str = "keep up runs";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));
    /// So that it stops first. Runs that are being stopped renew no lease, and it would take them for lost.
    const ON_SHUTDOWN: OnShutdown = OnShutdown::Wait;

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        runs::keep_up(service).await?;
        metering::record_abandoned_calls(service).await
    }
}

/// Takes runs from the queue and carries them out.
pub struct StartRuns {
    settings: Arc<RunnerSettings>,
    /// Made for the first run.
    runner: OnceLock<Arc<Runner>>,
}

impl StartRuns {
    pub fn new(settings: RunnerSettings) -> Self {
        Self {
            settings: Arc::new(settings),
            runner: OnceLock::new(),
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
        let new_runner = || Arc::new(Runner::new(service, self.settings.clone()));
        let runner = || self.runner.get_or_init(new_runner).clone();
        // Both futures are large, and a debug build copies them on the stack at each level.
        let work = |run, slot| Box::pin(carry_out(run, slot, runner()));
        claims
            .take_next(Box::pin(queue::claim(service)), work)
            .await
    }
}
