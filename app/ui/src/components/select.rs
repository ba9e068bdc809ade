//! A form's dropdown. It holds a value, not a position, while its options change.

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlSelectElement};

use super::keyed_rows;
use crate::directory::Options;
use crate::dom;

/// The user's choice. It is kept in the DOM, which outlives signals when the page is drawn again.
const CHOSEN: &str = "data-chosen";
const HYDRATED: &str = "data-held";

#[component]
pub fn Select(
    label: &'static str,
    options: Options,
    /// What it shows until the user chooses. Without one, that is the first option.
    #[prop(optional, into)]
    value: Option<String>,
) -> impl IntoView {
    let first = options.first().map(|(value, _)| value.clone());
    let default = value.or(first).unwrap_or_default();
    let offers_default = options.iter().any(|(value, _)| *value == default);
    let option = |(value, text): (String, String)| {
        let selected = value == default;
        view! {
            <option value=value selected=selected>
                {text}
            </option>
        }
    };
    let options = keyed_rows(options, |(value, _)| value.clone(), option);

    let select = NodeRef::<leptos::html::Select>::new();
    Effect::new(move || {
        let Some(select) = select.get() else {
            return;
        };
        let chosen_before_hydration =
            !select.has_attribute(HYDRATED) && offers_default && select.value() != default;
        if chosen_before_hydration {
            remember(&select);
        }
        let _ = select.set_attribute(HYDRATED, "");
        let chosen = select.get_attribute(CHOSEN);
        show(&select, chosen.as_ref().unwrap_or(&default));
    });
    view! {
        <label class="field">
            {label}
            <select
                node_ref=select
                class="control"
                name=label
                aria-label=label
                on:change:target=|event| remember(&event.target())
            >
                {options}
            </select>
        </label>
    }
}

fn remember(select: &HtmlSelectElement) {
    let _ = select.set_attribute(CHOSEN, &select.value());
    select.set_custom_validity("");
}

/// If the value is no longer offered, the browser would fall to the first option. Instead, the form cannot be sent.
fn show(select: &HtmlSelectElement, value: &str) {
    select.set_value(value);
    if select.selected_index() < 0 {
        select.set_custom_validity("Choose again.");
    } else {
        select.set_custom_validity("");
    }
}

/// For a form that is being reset.
pub(super) fn forget_choices(form: &HtmlFormElement) {
    for select in dom::all("select") {
        if form.contains(Some(&select)) {
            let _ = select.remove_attribute(CHOSEN);
            select
                .unchecked_into::<HtmlSelectElement>()
                .set_custom_validity("");
        }
    }
}
