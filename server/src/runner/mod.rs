//! Takes runs from the queue and carries them out.

mod cleaner;
mod flags;
mod http;
mod launcher;
mod output;
mod process;
mod trimmer;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use flags::RunnerFlags;
use foldback_model::RunStatus;
use foldback_service::Service;
use foldback_service::runs::queue::{self, Changes, Claimed, LEASE};
use foldback_service::runs::{self, Ending, Launch};
pub use launcher::Launcher;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc, watch};
use tokio::task::{JoinHandle, JoinSet};
use tokio::time::{MissedTickBehavior, interval, sleep, timeout};

const TICK: Duration = Duration::from_secs(1);
const RENEWAL: Duration = Duration::from_secs(4);

pub struct RunnerSettings {
    /// Where `http` agents reach the API.
    pub public_url: String,
    /// Where local agents reach it, past any proxy and its sign-in.
    pub local_url: String,
    pub max_runs: usize,
    pub launcher: Launcher,
}

/// Dropping it stops it too, but without waiting for its runs to be recorded.
pub struct Runner {
    stop: watch::Sender<()>,
    task: JoinHandle<()>,
}

/// One of the runs that this server may work on at once.
type Slot = OwnedSemaphorePermit;

/// Why a run must stop, once it must.
type Halt = watch::Receiver<Option<Ending>>;

async fn halted(mut halt: Halt) -> Ending {
    let why = halt
        .wait_for(Option::is_some)
        .await
        .ok()
        .and_then(|why| why.clone());
    why.unwrap_or_else(interrupted)
}

fn interrupted() -> Ending {
    Ending::because(
        RunStatus::Interrupted,
        "server_stopped",
        "The server that ran it stopped",
    )
}

fn failed(why: impl Into<String>) -> Ending {
    Ending::because(RunStatus::Failed, "adapter_failed", why)
}

fn timed_out(after: Duration) -> Ending {
    Ending::because(
        RunStatus::TimedOut,
        "timeout",
        format!("It did not finish within {} s", after.as_secs_f64()),
    )
}

impl Runner {
    pub fn start(service: Service, settings: RunnerSettings) -> Self {
        let (stop, stopping) = watch::channel(());
        Self {
            stop,
            task: tokio::spawn(dispatch(service, settings.into(), stopping)),
        }
    }

    /// Ends the runs under way as interrupted.
    pub async fn stop(self) {
        drop(self.stop);
        let _ = self.task.await;
    }
}

/// The service logs each error that it returns, so here one only means trying again at the next tick.
async fn dispatch(
    service: Service,
    settings: Arc<RunnerSettings>,
    mut stopping: watch::Receiver<()>,
) {
    let mut running = JoinSet::new();
    let mut changes = None;
    let mut tick = interval(TICK);
    tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let slots = Arc::new(Semaphore::new(
        settings.max_runs.min(Semaphore::MAX_PERMITS),
    ));
    loop {
        tokio::select! {
            _ = stopping.changed() => break,
            _ = tick.tick() => drop(service.step(runs::keep_up(&service)).await),
            Some(_) = running.join_next() => {}
            () = next_change(&mut changes, None) => {}
        }
        if changes.is_none() {
            changes = Changes::of(&service).await.ok();
        }
        while let Ok(slot) = slots.clone().try_acquire_owned()
            && let Ok(Some(run)) = service.step(queue::claim(&service)).await
        {
            running.spawn(carry_out(
                run,
                slot,
                Changes::of(&service).await.ok(),
                settings.clone(),
                stopping.clone(),
            ));
        }
    }
    running.join_all().await;
}

async fn next_change(changes: &mut Option<Changes>, only: Option<uuid::Uuid>) {
    match changes {
        Some(changes) => changes.next(only).await,
        None => std::future::pending().await,
    }
}

async fn carry_out(
    run: Claimed,
    slot: Slot,
    changes: Option<Changes>,
    settings: Arc<RunnerSettings>,
    stopping: watch::Receiver<()>,
) {
    let ((order, halt), (sender, chunks)) = (watch::channel(None), mpsc::channel(16));
    let adapter = async {
        let sender = sender;
        let slot = slot;
        match &run.launch {
            Ok(Launch::Process(launch)) => {
                process::run(&run, launch, &settings, &sender, halt).await
            }
            Ok(Launch::Http(launch)) => {
                http::run(&run, launch, &settings.public_url, &sender, halt, slot).await
            }
            Err(why) => failed(why),
        }
    };
    let work = async {
        let (ending, [stdout, stderr]) = tokio::join!(adapter, output::record(&run, chunks));
        // If this fails for as long as a lease lasts, the run ends as interrupted.
        for _ in 0..LEASE.as_secs() {
            if run.finish(ending.clone(), &stdout, &stderr).await.is_ok() {
                break;
            }
            sleep(TICK).await;
        }
    };
    tokio::select! {
        () = work => {}
        () = hold_lease(&run, changes, &order, stopping) => {}
    }
}

/// Orders a halt when the run has been ended elsewhere, the lease is lost, or the server stops. Never returns.
async fn hold_lease(
    run: &Claimed,
    mut changes: Option<Changes>,
    order: &watch::Sender<Option<Ending>>,
    mut stopping: watch::Receiver<()>,
) {
    let mut renewed_at = Instant::now();
    loop {
        match run.renew().await {
            Ok(true) => renewed_at = Instant::now(),
            Ok(false) => drop(order.send_replace(Some(Ending::because(
                RunStatus::Cancelled,
                "cancelled",
                "It was ended",
            )))),
            Err(_) if renewed_at.elapsed() > LEASE => drop(order.send_replace(Some(interrupted()))),
            Err(_) => {}
        }
        tokio::select! {
            _ = timeout(RENEWAL, next_change(&mut changes, Some(run.id))) => {}
            _ = stopping.changed() => break,
        }
    }
    order.send_replace(Some(interrupted()));
    std::future::pending().await
}
