//! A group of checkboxes, read with `Fields::chosen`.

use leptos::prelude::*;

use crate::directory::Options;

#[component]
pub fn Checkboxes(label: &'static str, options: Options, #[prop(optional)] checked: Vec<String>) -> impl IntoView {
    let option = |(value, text): (String, String)| {
        let checked = checked.contains(&value);
        view! {
            <label class="flex items-center gap-2">
                <input type="checkbox" class="accent-indigo-600" name=label value=value checked=checked />
                {text}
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
