//! Tells people of the tasks that have stalled.

use std::time::{Duration, Instant};

use foldback_model::ApiResult;
use foldback_service::jobs::{Claims, Job, Schedule};
use foldback_service::{Service, standing};

const INTERVAL: Duration = Duration::from_secs(1);

/// Raises and clears stalls. A long backlog is worked off for half of each interval, and leaves the rest to others.
pub struct TellOfStalls;

impl Job for TellOfStalls {
    const NAME: &'static str = "tell of stalls";
    const SCHEDULE: Schedule = Schedule::every(INTERVAL);

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        let began = Instant::now();
        standing::sweep(service).await?;
        while began.elapsed() < INTERVAL / 2 {
            if !Box::pin(standing::check_queued(service)).await? {
                break;
            }
        }
        Ok(())
    }
}
