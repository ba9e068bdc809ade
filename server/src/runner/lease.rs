//! Renews a run's lease, and tells the run's adapter when it must stop.

use std::future::pending;
use std::time::{Duration, Instant};

use foldback_model::RunId;
use foldback_service::Service;
use foldback_service::jobs::Slot;
use foldback_service::runs::Ending;
use foldback_service::runs::queue::{Changes, Claimed, LEASE};
use tokio::sync::SetOnce;
use tokio::time::sleep;

use super::endings;

const RENEWAL_INTERVAL: Duration = Duration::from_secs(4);

/// Why a run must stop, once it must.
#[derive(Default)]
pub(super) struct Halt(SetOnce<Ending>);

impl Halt {
    /// The first reason stands.
    fn order(&self, ending: Ending) {
        let _ = self.0.set(ending);
    }

    pub async fn ordered(&self) -> Ending {
        self.0.wait().await.clone()
    }
}

/// Orders a halt when the run has been ended elsewhere, the lease is lost, or the server stops. Never returns.
pub(super) async fn hold(run: &Claimed, service: &Service, halt: &Halt, slot: &Slot) {
    // Before the first renewal, so that no change falls between the two.
    let mut changes = Changes::of(service).await.ok();
    let mut renewed_at = Instant::now();
    loop {
        match run.renew().await {
            Ok(true) => renewed_at = Instant::now(),
            Ok(false) => halt.order(endings::cancelled()),
            Err(_) if renewed_at.elapsed() > LEASE => halt.order(endings::interrupted()),
            Err(_) => {}
        }
        tokio::select! {
            () = sleep(RENEWAL_INTERVAL) => {}
            () = next_change(&mut changes, run.id) => {}
            () = slot.shutdown() => break,
        }
    }
    halt.order(endings::interrupted());
    pending().await
}

async fn next_change(changes: &mut Option<Changes>, run_id: RunId) {
    match changes {
        Some(changes) => changes.next(run_id).await,
        None => pending().await,
    }
}
