//! Checkboxes, read with `Fields::chosen`.

use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};

use super::keyed_rows;
use crate::directory::Options;
use crate::dom;

/// A box that was clicked stops following its `checked` attribute, so it is replaced when the stored tick changes.
pub fn checkbox(name: &'static str, value: String, label: String, checked: bool) -> AnyView {
    let key = format!("{value} {checked}");
    let input = view! {
        <input
            type="checkbox"
            class="accent-indigo-600"
            name=name
            value=value
            aria-label=label
            checked=checked
        />
    };
    keyed_rows([input], |_| key.clone(), |input| input)
}

/// Drops the ticks that were never saved, so that a form reopens with the stored ones.
pub(super) fn restore_ticks(folded: &Element) {
    for input in dom::all("details input[type=checkbox]") {
        if folded.contains(Some(&input)) {
            let input: HtmlInputElement = input.unchecked_into();
            input.set_checked(input.default_checked());
        }
    }
}

#[component]
pub fn Checkboxes(
    label: &'static str,
    options: Options,
    #[prop(optional)] checked: Vec<String>,
) -> impl IntoView {
    let option = |(value, text): (String, String)| {
        let checked = checked.contains(&value);
        view! {
            <label class="flex items-center gap-2">
                {checkbox(label, value, text.clone(), checked)} {text}
            </label>
        }
    };
    view! {
        <fieldset class="flex flex-wrap gap-x-5 gap-y-1.5">
            <legend class="mb-1.5 font-medium">{label}</legend>
            {keyed_rows(options, |(value, _)| value.clone(), option)}
        </fieldset>
    }
}
