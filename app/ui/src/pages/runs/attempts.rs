//! What a queued run waits for, and the runs before and after it that answer the same wake.

use foldback_model::runs::RunContent;
use foldback_model::{Choice, RunId, Time};
use leptos::prelude::*;
use leptos::wasm_bindgen::JsValue;
use web_sys::js_sys::Date;

use crate::components::runs::retry_label;

pub(super) fn wait_notice(content: &RunContent) -> Option<impl IntoView + use<>> {
    let mut text = format!("{}.", content.waiting_for?.label());
    if let Some(retry) = retry_label(content.attempt) {
        text = format!("{retry}. {text}");
    }
    let start = content.not_before.map(|time| {
        view! {
            " It starts at "
            <Clock time />
            " at the earliest."
        }
    });
    Some(view! {
        <p role="note" class="notice plain">
            <span>{text} {start}</span>
        </p>
    })
}

/// The server does not know the reader's zone, so the time is in UTC until the page has come alive.
#[component]
fn Clock(time: Time) -> impl IntoView {
    let text = RwSignal::new(time.format("%H:%M:%S UTC").to_string());
    Effect::new(move || {
        let local = Date::new(&JsValue::from_f64(time.timestamp_millis() as f64));
        text.set(local.to_locale_time_string("default").into());
    });
    view! {
        <time datetime=time.to_rfc3339() class="whitespace-nowrap">
            {text}
        </time>
    }
}

/// Rows for the list of a run's facts.
pub(super) fn attempts(content: &RunContent) -> impl IntoView + use<> {
    let attempt = retry_label(content.attempt).map(|label| {
        view! {
            <dt>"Attempt"</dt>
            <dd>{label}</dd>
        }
    });
    let earlier = content
        .retry_of_run_id
        .map(|id| link("Follows", "Earlier run", id));
    let next = content
        .next_run_id
        .map(|id| link("Goes on in", "Next run", id));
    view! {
        {attempt}
        {earlier}
        {next}
    }
}

fn link(term: &'static str, label: &'static str, id: RunId) -> impl IntoView {
    view! {
        <dt>{term}</dt>
        <dd>
            <a class="link" href=format!("/runs/{id}")>
                {label}
            </a>
        </dd>
    }
}
