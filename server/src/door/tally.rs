//! How a run's calls of one kind went. Engines often end their turn as if all were well when none succeeded.

use std::sync::atomic::{AtomicBool, AtomicU16, Ordering};

use axum::http::StatusCode;

#[derive(Default)]
pub struct Tally {
    has_succeeded: AtomicBool,
    /// 0 until a call fails.
    last_failure: AtomicU16,
}

impl Tally {
    pub(super) fn add(&self, status: StatusCode) {
        if status.is_success() {
            self.has_succeeded.store(true, Ordering::Relaxed);
        } else {
            self.last_failure.store(status.as_u16(), Ordering::Relaxed);
        }
    }

    pub fn has_succeeded(&self) -> bool {
        self.has_succeeded.load(Ordering::Relaxed)
    }

    /// The last answer, if there were calls and every one failed.
    pub fn only_failure(&self) -> Option<StatusCode> {
        if self.has_succeeded() {
            return None;
        }
        StatusCode::from_u16(self.last_failure.load(Ordering::Relaxed)).ok()
    }
}
