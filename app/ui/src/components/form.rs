//! A form around a [`Save`]. Its values live in signals, so a failed save or new data never loses them.

use leptos::ev::{KeyboardEvent, MouseEvent, SubmitEvent};
use leptos::prelude::*;

use crate::data::Save;
use crate::store::use_store;
use crate::wording::describe;

/// Enter in a field, or Ctrl Enter anywhere, runs `save`.
#[component]
pub fn Form(
    save: Save,
    /// The label of the submit button. Without one, place `FormError` and `SubmitButton` yourself.
    #[prop(optional)]
    verb: Option<&'static str>,
    /// Adds a Cancel button.
    #[prop(optional, into)]
    cancel: Option<Callback<()>>,
    #[prop(default = "grid grid-cols-1 gap-4")] class: &'static str,
    children: Children,
) -> impl IntoView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        save.run();
    };
    let submit_on_control_enter = move |key: KeyboardEvent| {
        let is_shortcut = key.key() == "Enter" && (key.ctrl_key() || key.meta_key());
        if is_shortcut && !key.default_prevented() {
            key.prevent_default();
            save.run();
        }
    };
    let cancel_button = cancel.map(|cancel| {
        view! {
            <button type="button" class="button" on:click=move |_| cancel.run(())>
                "Cancel"
            </button>
        }
    });
    let footer = verb.map(|verb| {
        view! {
            <FormError save />
            <div class="form-buttons">{cancel_button} <SubmitButton save>{verb}</SubmitButton></div>
        }
    });
    view! {
        <form method="post" class=class on:submit=submit on:keydown=submit_on_control_enter>
            {children()}
            {footer}
        </form>
    }
}

#[component]
pub fn FormError(save: Save) -> impl IntoView {
    move || {
        let error = save.error()?;
        Some(view! {
            <p role="alert" class="notice bad w-full">
                {describe(&error)}
            </p>
        })
    }
}

#[component]
pub fn SubmitButton(
    save: Save,
    #[prop(optional)] class: &'static str,
    children: Children,
) -> impl IntoView {
    let store = use_store();
    // A quick server can answer between the two clicks of a double click.
    let ignore_second_click = |click: MouseEvent| {
        if click.detail() > 1 {
            click.prevent_default();
        }
    };
    view! {
        <button
            class=format!("button primary {class}")
            aria-busy=move || save.is_pending().to_string()
            disabled=move || !store.hydrated()
            on:click=ignore_second_click
        >
            {children()}
        </button>
    }
}
