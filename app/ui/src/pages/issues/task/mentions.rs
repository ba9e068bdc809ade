//! Decides for which of a task's texts its manager is told of mentions that reach nobody: those being typed, and those
//! that they have just written.

use chrono::{TimeDelta, Utc};
use foldback_model::Time;
use leptos::prelude::*;

use super::loading::OpenTask;
use crate::components::sharing::unreached_mentions;

const JUST_WRITTEN: TimeDelta = TimeDelta::minutes(15);

pub fn is_recent(written_at: Time) -> bool {
    Utc::now() - written_at < JUST_WRITTEN
}

/// `text` gives None while there is nothing to check.
pub fn offer_to_share(task: OpenTask, text: Signal<Option<String>>) -> AnyView {
    let checked = Signal::derive(move || {
        let is_private = task.issue.read().visibility.is_private();
        if !is_private || !task.can_manage.get() {
            return String::new();
        }
        text.get().unwrap_or_default()
    });
    unreached_mentions(task.id, checked)
}
