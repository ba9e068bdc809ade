//! The ways in which a run ends without success.

use std::time::Duration;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::Ending;

pub(super) fn cancelled() -> Ending {
    Ending::cancelled(RunErrorCode::Cancelled, "It was ended")
}

pub(super) fn interrupted() -> Ending {
    let why = "The server that ran it stopped";
    Ending::because(RunStatus::Interrupted, RunErrorCode::ServerStopped, why)
}

pub(super) fn failed(why: impl Into<String>) -> Ending {
    Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, why)
}

pub(super) fn timed_out(after: Duration) -> Ending {
    let why = format!("It did not finish within {} s", after.as_secs_f64());
    Ending::because(RunStatus::TimedOut, RunErrorCode::Timeout, why)
}
