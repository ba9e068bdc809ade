//! Keeps the audit log chained.

use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::jobs::{Claims, Job, Schedule};
use foldback_service::{Service, audit};

/// Adds the new audit rows to their companies' hash chains.
pub struct ChainAuditLog;

impl Job for ChainAuditLog {
    const NAME: &'static str = "chain the audit log";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(1));

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        audit::extend_chains(service).await
    }
}
