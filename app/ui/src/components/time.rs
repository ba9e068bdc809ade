//! Times, as "5 min ago".

use chrono::Utc;
use foldback_model::Time;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsValue;
use web_sys::js_sys::Date;

use crate::store::use_store;

/// How long before or after now, with the local time on hover.
#[component]
pub fn Ago(#[prop(into)] time: Signal<Time>) -> impl IntoView {
    let store = use_store();
    let words = move || {
        store.track_minutes();
        relative(time.get(), Utc::now())
    };
    // The server does not know the reader's zone.
    let show_local_time = move |event: leptos::ev::MouseEvent| {
        let milliseconds = time.get_untracked().timestamp_millis() as f64;
        let local =
            Date::new(&milliseconds.into()).to_locale_string("default", &JsValue::UNDEFINED);
        event_target::<web_sys::HtmlElement>(&event).set_title(&String::from(local));
    };
    view! {
        <time
            datetime=move || time.get().to_rfc3339()
            title=move || time.get().format("%Y-%m-%d %H:%M UTC").to_string()
            class="whitespace-nowrap"
            on:mouseenter=show_local_time
        >
            {words}
        </time>
    }
}

fn relative(time: Time, now: Time) -> String {
    let elapsed = now - time;
    let span = match elapsed.abs().num_minutes() {
        0 => return "just now".into(),
        minutes @ ..60 => format!("{minutes} min"),
        minutes @ 60..2880 => format!("{} h", (minutes + 30) / 60),
        minutes => format!("{} days", (minutes + 720) / 1440),
    };
    if time < now {
        format!("{span} ago")
    } else {
        format!("in {span}")
    }
}
