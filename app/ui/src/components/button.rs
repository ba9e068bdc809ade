//! Buttons. Each is disabled until the WASM has taken over, so that no press is lost.

use leptos::prelude::*;

use super::Icon;
use crate::data::Save;
use crate::store::use_store;

/// Give it `on:click`. `class` adds `primary`, `quiet`, `danger` or `small`.
#[component]
pub fn Button(
    #[prop(optional)] class: &'static str,
    /// For screen readers, where the text alone is ambiguous.
    #[prop(optional, into)]
    label: MaybeProp<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    view! {
        <button
            type="button"
            class=format!("button {class}")
            aria-label=move || label.get()
            disabled=move || disabled.get() || !store.hydrated()
        >
            {children()}
        </button>
    }
}

/// Give it `on:click`.
#[component]
pub fn IconButton(
    glyph: icondata_core::Icon,
    #[prop(into)] label: String,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let store = use_store();
    let title = label.clone();
    view! {
        <button
            type="button"
            class=format!("icon-button {class}")
            aria-label=label
            title=title
            disabled=move || !store.hydrated()
        >
            <Icon glyph />
        </button>
    }
}

/// Runs a command, and ignores presses until that has ended.
#[component]
pub fn ActionButton(
    action: Save,
    #[prop(optional)] class: &'static str,
    #[prop(optional, into)] label: MaybeProp<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    // A quick server can answer between the two clicks of a double click.
    let press = move |click: leptos::ev::MouseEvent| {
        if click.detail() <= 1 {
            action.run();
        }
    };
    view! {
        <button
            type="button"
            class=format!("button {class}")
            aria-label=move || label.get()
            aria-busy=move || action.is_pending().to_string()
            disabled=move || disabled.get() || !store.hydrated()
            on:click=press
        >
            {children()}
        </button>
    }
}
