//! The ways in which a run ends without success.

use std::time::Duration;

use foldback_model::runs::{RunErrorCode, RunStatus};
use foldback_service::runs::{Ending, Outlook};

pub(super) fn cancelled() -> Ending {
    Ending::cancelled(RunErrorCode::Cancelled, "It was ended")
}

pub(super) fn interrupted() -> Ending {
    let why = "The server that ran it stopped";
    Ending::because(RunStatus::Interrupted, RunErrorCode::ServerStopped, why)
}

/// It is tried again.
pub(super) fn failed(why: impl Into<String>) -> Ending {
    Ending::because(RunStatus::Failed, RunErrorCode::AdapterFailed, why)
}

/// It is tried again only when its agent's settings change.
pub(super) fn cannot_start(why: impl Into<String>) -> Ending {
    failed(why).with_outlook(Outlook::NeedsSettings)
}

/// Another try would cost as much, and probably end the same way.
pub(super) fn gave_up(why: impl Into<String>) -> Ending {
    failed(why).with_outlook(Outlook::Final)
}

pub(super) fn rate_limited(why: String, retry_after: Option<Duration>) -> Ending {
    let mut ending = Ending::because(RunStatus::Failed, RunErrorCode::RateLimited, why);
    ending.retry_after = retry_after;
    ending
}

pub(super) fn timed_out(after: Duration) -> Ending {
    let why = format!("It did not finish within {} s", after.as_secs_f64());
    Ending::because(RunStatus::TimedOut, RunErrorCode::Timeout, why)
}
