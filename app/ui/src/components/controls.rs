//! Controls that act at once, without a form.

use foldback_model::ApiResult;
use leptos::prelude::*;

use crate::directory::Options;
use crate::screen::{Question, Then, screen};

#[component]
pub fn Button<F: Future<Output = ApiResult<Then>> + 'static>(
    action: impl Fn() -> F + 'static,
    /// Asked first.
    #[prop(optional)]
    question: Option<Question>,
    #[prop(optional)] class: &'static str,
    /// For screen readers, where the text alone is ambiguous.
    #[prop(optional)]
    label: Option<String>,
    #[prop(optional)] disabled: bool,
    children: Children,
) -> impl IntoView {
    let screen = screen();
    let click = move |_| {
        let (question, action) = (question.clone(), action());
        screen.act(async move {
            match question {
                Some(question) if !screen.confirm(question.clone()).await => Ok(Then::Stay),
                _ => action.await,
            }
        });
    };
    view! {
        <button
            type="button"
            class=format!("button {class}")
            aria-label=label
            disabled=move || disabled || !screen.hydrated.get()
            on:click=click
        >
            {children()}
        </button>
    }
}

#[component]
pub fn Picker(
    #[prop(into)] label: String,
    options: Options,
    #[prop(into)] value: String,
    pick: impl Fn(String) + 'static,
    #[prop(optional)] disabled: bool,
) -> impl IntoView {
    let hydrated = screen().hydrated;
    let option = |(option, label): (String, String)| {
        let selected = option == value;
        // The attribute is for the server's HTML; the property undoes a choice that was refused.
        view! { <option value=option selected=selected prop:selected=selected>{label}</option> }
    };
    view! {
        <select
            aria-label=label
            class="control"
            disabled=move || disabled || !hydrated.get()
            on:change:target=move |event| pick(event.target().value())
        >
            {options.into_iter().map(option).collect_view()}
        </select>
    }
}
