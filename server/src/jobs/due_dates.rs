//! Reminds people of the tasks that are due.

use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::jobs::{Claims, Job, Schedule};
use foldback_service::notifications::remind_of_due_tasks;

pub struct RemindOfDueTasks;

impl Job for RemindOfDueTasks {
    const NAME: &'static str = "remind of due tasks";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(5));

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        remind_of_due_tasks(service).await
    }
}
