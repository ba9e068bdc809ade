//! Keeps the memory that metrics take bounded.

use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::jobs::{Claims, Job, Schedule};
use metrics_exporter_prometheus::PrometheusHandle;

/// Folds new samples into their histograms. Otherwise they would pile up until the next scrape.
pub struct DrainMetrics(pub PrometheusHandle);

impl Job for DrainMetrics {
    const NAME: &'static str = "drain metrics";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(5));

    async fn step(&self, _: &Service, _: &Claims) -> ApiResult<()> {
        self.0.run_upkeep();
        Ok(())
    }
}
