//! The loop that runs one job's steps.

use std::future::pending;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use tokio::sync::broadcast::Receiver;
use tokio::sync::broadcast::error::RecvError;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use super::{Claims, Job, TimeLimit, Trigger};
use crate::kernel::Service;
use crate::kernel::notices::Notice;

pub(super) struct Worker<J> {
    pub job: J,
    pub service: Service,
    pub claims: Arc<Claims>,
    pub shutdown: CancellationToken,
    /// None for a job without a trigger, and until the database has been reached.
    pub notices: Option<Receiver<Notice>>,
}

impl<J: Job> Worker<J> {
    pub async fn run(mut self) {
        let mut failures: u32 = 0;
        while !self.shutdown.is_cancelled() {
            self.listen_from_now().await;
            let started_at = Instant::now();
            if self.step_succeeds().await {
                failures = 0;
            } else {
                failures = failures.saturating_add(1);
            }
            let due_at = started_at + J::SCHEDULE.delay(failures);
            // A notice cuts a back-off short too, since it shows that the database is answering.
            tokio::select! {
                () = self.shutdown.cancelled() => {}
                () = sleep_until(due_at) => {}
                () = self.claims.step_wanted() => {}
                () = triggered(&mut self.notices, J::SCHEDULE.trigger) => {}
            }
        }
    }

    /// Skips the notices that have arrived so far, because the coming step sees what they announce.
    async fn listen_from_now(&mut self) {
        if J::SCHEDULE.trigger.is_none() {
            return;
        }
        self.notices = match &self.notices {
            Some(notices) => Some(notices.resubscribe()),
            None => self
                .service
                .notices
                .subscribe(&self.service.pool)
                .await
                .ok(),
        };
    }

    async fn step_succeeds(&self) -> bool {
        let limited_step = async {
            let step = self.job.step(&self.service, &self.claims);
            match J::TIME_LIMIT {
                TimeLimit::Step => self.service.step(step).await,
                TimeLimit::Request => self.service.in_time(step).await,
                TimeLimit::None => step.await,
            }
        };
        match AssertUnwindSafe(limited_step).catch_unwind().await {
            Ok(Ok(())) => true,
            Ok(Err(error)) => {
                // The cause has been logged where it arose.
                tracing::debug!(job = J::NAME, %error, "a job's step failed");
                false
            }
            Err(_) => {
                tracing::error!(job = J::NAME, "a job's step panicked");
                false
            }
        }
    }
}

/// Returns when the trigger is set off, or may have been.
async fn triggered(notices: &mut Option<Receiver<Notice>>, trigger: Option<Trigger>) {
    let (Some(notices), Some(trigger)) = (notices, trigger) else {
        return pending().await;
    };
    loop {
        match notices.recv().await {
            Ok(notice) if trigger.is_set_off_by(&notice) => return,
            Ok(_) => {}
            Err(RecvError::Lagged(_)) => return,
            Err(RecvError::Closed) => return pending().await,
        }
    }
}
