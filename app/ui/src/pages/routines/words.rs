//! What the pages of routines say about triggers, statuses and firings.

use foldback_model::Choice;
use foldback_model::routines::{FiringStatus, RoutineStatus, Trigger, TriggerKind};
use leptos::prelude::*;

use super::schedule::Plan;

/// Beside the button of a form whose saving hands the routine to the person who saves.
pub const WILL_ACT_FOR_YOU: &str = "Once you save, the routine acts for you.";

/// "Every Monday at 9:00", or the name of a trigger that has no schedule.
pub fn trigger_name(trigger: &Trigger) -> String {
    match (&trigger.cron_expression, &trigger.label) {
        (Some(expression), _) => Plan::of_cron(expression).to_string(),
        (None, Some(label)) => label.clone(),
        (None, None) => trigger.kind.label().into(),
    }
}

pub fn trigger_glyph(kind: TriggerKind) -> icondata_core::Icon {
    match kind {
        TriggerKind::Schedule => icondata_lu::LuCalendarClock,
        TriggerKind::Webhook => icondata_lu::LuWebhook,
        TriggerKind::Api => icondata_lu::LuCode,
    }
}

/// Nothing for an active routine.
pub fn status_badge(status: RoutineStatus) -> Option<AnyView> {
    let is_at_rest = status != RoutineStatus::Active;
    is_at_rest.then(|| view! { <span class="badge">{status.label()}</span> }.into_any())
}

pub fn outcome_badge(status: FiringStatus) -> AnyView {
    let class = match status {
        FiringStatus::IssueCreated => "badge accent",
        FiringStatus::Completed => "badge good",
        FiringStatus::Failed => "badge bad",
        FiringStatus::Coalesced | FiringStatus::Skipped => "badge",
    };
    view! { <span class=class>{status.label()}</span> }.into_any()
}
