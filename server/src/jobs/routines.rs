//! Fires routines on their schedules.

use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::jobs::{Claims, Job, Schedule};
use foldback_service::routines::fire_due;

pub struct FireRoutines;

impl Job for FireRoutines {
    const NAME: &'static str = "fire routines";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        fire_due(service).await?;
        Ok(())
    }
}
