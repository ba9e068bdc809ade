//! Which versions of a request the person has seen. The page updates by itself, so what it shows may be new to them.

use foldback_model::Time;
use foldback_model::approvals::{Approval, ApprovalPageData};
use leptos::prelude::*;
use serde_json::Value;

use crate::data::part;

#[derive(Clone, PartialEq)]
struct Version {
    payload: Value,
    /// A hire's payload looks the same after a change to one of its secrets.
    resubmitted_at: Option<Time>,
}

#[derive(Clone, Copy)]
pub(super) struct Seen {
    present: Signal<Version>,
    /// The version that the page opened with, or that the person last confirmed reading.
    read: RwSignal<Version>,
    /// The version that they last resubmitted from this page.
    written: RwSignal<Option<Version>>,
}

impl Seen {
    pub fn new(data: Signal<ApprovalPageData>) -> Self {
        let present = part(data, |data| Version {
            payload: data.approval.payload.clone(),
            resubmitted_at: data
                .resubmission
                .as_ref()
                .map(|resubmission| resubmission.resubmitted_at),
        });
        Self {
            present,
            read: RwSignal::new(present.get_untracked()),
            written: RwSignal::new(None),
        }
    }

    pub fn has_unread_changes(self) -> bool {
        let present = self.present.get();
        *self.read.read() != present && *self.written.read() != Some(present)
    }

    pub fn confirm_reading(self) {
        self.read.set(self.present.get_untracked());
    }

    pub fn note_own_resubmission(self, resubmitted: Approval) {
        self.written.try_set(Some(Version {
            payload: resubmitted.payload,
            resubmitted_at: Some(resubmitted.updated_at),
        }));
    }
}
