//! Removes what agents must no longer remember.

use std::path::Path;
use std::time::Duration;

use foldback_model::ApiResult;
use foldback_service::Service;
use foldback_service::jobs::{Claims, Job, Schedule, TimeLimit};
use foldback_service::runs::sweep_homes;
use tokio::fs::remove_dir_all;
use tokio::process::Command;

pub struct SweepHomes;

impl Job for SweepHomes {
    const NAME: &'static str = "sweep homes";
    const SCHEDULE: Schedule = Schedule::every(Duration::from_secs(60));
    /// A home may hold a large cache of packages.
    const TIME_LIMIT: TimeLimit = TimeLimit::None;

    async fn step(&self, service: &Service, _: &Claims) -> ApiResult<()> {
        for folder in service.in_time(sweep_homes(service)).await? {
            if let Err(error) = remove(&folder).await {
                tracing::warn!("cannot remove {}: {}", folder.display(), error.kind());
            }
        }
        Ok(())
    }
}

async fn remove(folder: &Path) -> std::io::Result<()> {
    if remove_dir_all(folder).await.is_ok() {
        return Ok(());
    }
    // Some tools make their caches read-only. `chmod` follows no link that it finds.
    Command::new("chmod")
        .args(["-R", "u+rwX"])
        .arg(folder)
        .output()
        .await?;
    remove_dir_all(folder).await
}
