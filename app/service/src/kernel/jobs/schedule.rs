//! When a job's steps run, and how long each may take.

use std::time::Duration;

use crate::kernel::notices::Notice;

const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
/// Short, because it delays the work that has queued up during a database outage.
const LONGEST_BACK_OFF: Duration = Duration::from_secs(4);

/// A job's first step runs when the job starts. This says when the later ones do.
#[derive(Clone, Copy, Debug)]
pub struct Schedule {
    interval: Duration,
    pub(super) trigger: Option<Trigger>,
}

impl Schedule {
    /// The interval is counted from the start of one step to the start of the next. Steps never overlap.
    pub const fn every(interval: Duration) -> Self {
        Self {
            interval,
            trigger: None,
        }
    }

    /// Also runs a step as soon as this happens on any server. The interval covers notices that were lost.
    pub const fn and_on(self, trigger: Trigger) -> Self {
        Self {
            trigger: Some(trigger),
            ..self
        }
    }

    /// The interval, or the back-off after this many failed steps in a row if that is longer.
    pub(super) fn delay(&self, failures: u32) -> Duration {
        if failures == 0 {
            return self.interval;
        }
        let factor = 2_u32.saturating_pow(failures - 1);
        let back_off = FIRST_BACK_OFF.saturating_mul(factor).min(LONGEST_BACK_OFF);
        self.interval.max(back_off)
    }
}

/// A change in the database that a job can be woken by.
#[derive(Clone, Copy, Debug)]
pub enum Trigger {
    /// A run was queued, started or ended, or recorded some other event.
    RunEvent,
}

impl Trigger {
    pub(super) fn is_set_off_by(self, notice: &Notice) -> bool {
        // A gap may have swallowed the notice that the job waits for.
        if matches!(notice, Notice::Gap) {
            return true;
        }
        match self {
            Self::RunEvent => matches!(notice, Notice::RunEvent { .. }),
        }
    }
}

/// A step that reaches its limit is dropped, which rolls back its transaction, and counts as a failure.
#[derive(Clone, Copy, Debug)]
pub enum TimeLimit {
    /// A few seconds, as in [`crate::Service::step`].
    Step,
    /// As long as a request may take.
    Request,
    /// For a step that sets limits of its own.
    None,
}

/// What happens to a job's step and its claimed work when the runner stops.
#[derive(Clone, Copy, Debug)]
pub enum OnShutdown {
    /// The job goes on until the jobs that are waited for have ended. Then both are dropped, and claimed work is taken
    /// again when its lease ends.
    Abandon,
    /// No more steps start, and the runner waits for both. Claimed work must watch [`super::Slot::shutdown`] and end
    /// soon.
    Wait,
}
