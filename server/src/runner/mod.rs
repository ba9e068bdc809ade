//! Carries out one claimed run: starts its agent, records the output, and ends it.

mod acp;
mod cleaner;
mod endings;
mod flags;
mod http;
mod launcher;
mod lease;
mod local;
mod output;
mod process;
mod trimmer;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
pub use flags::RunnerFlags;
use foldback_http::Site;
use foldback_model::runs::RunStatus;
use foldback_service::Service;
use foldback_service::jobs::Slot;
use foldback_service::runs::queue::{Claimed, LEASE};
use foldback_service::runs::{Ending, Launch};
pub use launcher::Launcher;
use lease::Halt;
use output::{Output, Sink};
use tokio::time::{sleep, timeout};

use crate::checkout::Checkout;
use crate::observe::observe;

const FINISH_RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// Once the server is stopping, for collecting a branch, and again for saying that it could not be.
const COLLECTING_AT_SHUTDOWN: Duration = Duration::from_secs(2);

pub struct RunnerSettings {
    /// Where `http` agents reach the API.
    pub public_url: String,
    /// Where local agents reach it, past any proxy and its sign-in.
    pub local_url: String,
    pub max_runs: usize,
    pub launcher: Launcher,
}

/// What all of a server's runs share.
pub struct Runner {
    service: Service,
    settings: Arc<RunnerSettings>,
    /// The API, for each run's door.
    api: Router,
}

impl Runner {
    pub fn new(service: &Service, settings: Arc<RunnerSettings>) -> Self {
        let api = foldback_http::router(Site::new(service.clone()));
        Self {
            service: service.clone(),
            settings,
            api: api.layer(axum::middleware::from_fn(observe)),
        }
    }
}

pub async fn carry_out(run: Claimed, slot: Slot, runner: Arc<Runner>) {
    let run = Arc::new(run);
    let halt = Halt::default();
    let work = async {
        let (sink, chunks) = output::channel();
        let (mut ending, output) = tokio::join!(
            Box::pin(run_in_checkout(&run, &runner, sink, &halt, &slot)),
            output::record(&run, chunks),
        );
        if let Ok(Launch::Acp(_)) = run.launch {
            acp::add_last_complaint(&run, &mut ending, &output.stderr);
        }
        finish(&run, ending, output).await;
    };
    tokio::select! {
        () = work => {}
        () = lease::hold(&run, &runner.service, &halt, &slot) => {}
    }
}

/// The branch is collected before the run ends, so that whoever that wakes sees the result.
async fn run_in_checkout(
    run: &Arc<Claimed>,
    runner: &Runner,
    sink: Sink,
    halt: &Halt,
    slot: &Slot,
) -> Ending {
    let mut checkout = Checkout::of(run, &runner.service, &runner.settings.launcher);
    if let Some(checkout) = &mut checkout {
        let prepared = tokio::select! {
            prepared = Box::pin(checkout.prepare()) => prepared.map_err(endings::failed),
            ending = halt.ordered() => Err(ending),
        };
        if let Err(ending) = prepared {
            slot.release();
            return ending;
        }
    }
    let ending = run_adapter(run, runner, sink, halt, slot).await;
    if let Some(checkout) = &mut checkout {
        collect(checkout, &ending, slot).await;
    }
    slot.release();
    ending
}

async fn collect(checkout: &mut Checkout<'_>, ending: &Ending, slot: &Slot) {
    let out_of_time = async {
        slot.shutdown().await;
        sleep(COLLECTING_AT_SHUTDOWN).await;
    };
    tokio::select! {
        () = checkout.collect(ending.status == RunStatus::Succeeded) => return,
        () = out_of_time => {}
    }
    let _ = timeout(
        COLLECTING_AT_SHUTDOWN,
        checkout.give_up("The server was stopping."),
    )
    .await;
}

/// It owns the sink, because dropping that tells the recorder that the output is complete.
async fn run_adapter(
    run: &Arc<Claimed>,
    runner: &Runner,
    sink: Sink,
    halt: &Halt,
    slot: &Slot,
) -> Ending {
    match &run.launch {
        Ok(Launch::Acp(launch)) => Box::pin(acp::run(run, launch, runner, &sink, halt)).await,
        Ok(Launch::Process(launch)) => process::run(run, launch, runner, &sink, halt).await,
        Ok(Launch::Http(launch)) => {
            http::run(run, launch, &runner.settings.public_url, &sink, halt, slot).await
        }
        Err(why) => endings::cannot_start(why),
    }
}

/// If this fails for as long as a lease lasts, the run ends as interrupted.
async fn finish(run: &Claimed, ending: Ending, output: Output) {
    for _ in 0..LEASE.as_secs() {
        let finished = run
            .finish(ending.clone(), &output.stdout, &output.stderr)
            .await;
        if finished.is_ok() {
            return;
        }
        sleep(FINISH_RETRY_INTERVAL).await;
    }
}
