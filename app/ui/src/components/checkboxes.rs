//! Checkboxes, read with `Fields::chosen`.

use leptos::prelude::*;

use super::keyed_rows;
use crate::directory::Options;

/// Keyed by its value, or a tick would pass to whatever takes its place when the page is drawn again.
pub fn checkbox(name: &'static str, value: String, label: String, checked: bool) -> AnyView {
    let key = value.clone();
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
    keyed_rows([(key, input.into_any())])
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
            {options.into_iter().map(option).collect_view()}
        </fieldset>
    }
}
