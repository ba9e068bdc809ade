//! Controls that act at once, without a form.

use foldback_model::ApiResult;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::{HtmlFormElement, HtmlInputElement};

use super::keyed_rows;
use crate::directory::Options;
use crate::screen::{Action, Question, Then, screen};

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
    button(
        Box::new(move || Box::pin(action())),
        question,
        (class, label, disabled),
        children(),
    )
}

fn button(
    action: Box<dyn Fn() -> Action>,
    question: Option<Question>,
    (class, label, disabled): (&str, Option<String>, bool),
    content: AnyView,
) -> AnyView {
    let screen = screen();
    let click = move |_| {
        let question = question.clone();
        let action = action();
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
            {content}
        </button>
    }
    .into_any()
}

#[component]
pub fn Picker(
    #[prop(into)] label: String,
    options: Options,
    #[prop(into)] value: String,
    pick: impl Fn(String) + 'static,
    #[prop(optional)] disabled: bool,
) -> impl IntoView {
    picker(label, options, value, Box::new(pick), disabled)
}

fn picker(
    label: String,
    options: Options,
    value: String,
    pick: Box<dyn Fn(String)>,
    disabled: bool,
) -> AnyView {
    let hydrated = screen().hydrated;
    let option = |(option, label): (String, String)| {
        let selected = option == value;
        // The attribute is for the server's HTML; the property undoes a choice that was refused.
        view! {
            <option value=option selected=selected prop:selected=selected>
                {label}
            </option>
        }
    };
    view! {
        <select
            aria-label=label
            class="control"
            disabled=move || disabled || !hydrated.get()
            on:change:target=move |event| pick(event.target().value())
        >
            {keyed_rows(options, |(value, _)| value.clone(), option)}
        </select>
    }
    .into_any()
}

/// A text field that acts when it is left or Enter is pressed. Drawing the page again leaves what is being typed alone.
#[component]
pub fn Field(
    label: &'static str,
    kind: &'static str,
    #[prop(into)] placeholder: String,
    value: String,
    commit: impl Fn(String) + Clone + 'static,
    /// Whether the typed text is certain to become the value, and so may stay meanwhile.
    #[prop(optional)]
    certain: bool,
    /// Whether it holds a task's identifier, and so suggests tasks.
    #[prop(optional)]
    task: bool,
    #[prop(optional)] disabled: bool,
) -> impl IntoView {
    let hydrated = screen().hydrated;
    // Only a form's reset makes a field follow its `value` attribute again.
    let changed = move |form: HtmlFormElement| {
        let input = form
            .first_element_child()
            .and_then(|input| input.dyn_into::<HtmlInputElement>().ok());
        let Some(input) = input.filter(|input| input.value() != input.default_value()) else {
            return;
        };
        let typed = input.value();
        if certain {
            input.set_default_value(&typed);
        }
        form.reset();
        commit(typed);
    };
    // Once the page has been drawn again, Enter may submit without a change event.
    let on_change = changed.clone();
    let on_submit = changed;
    let on_change = move |event| {
        event_target::<HtmlInputElement>(&event)
            .form()
            .into_iter()
            .for_each(&on_change)
    };
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        on_submit(event_target(&event));
    };
    view! {
        <form class="contents" on:submit=on_submit>
            <input
                type=kind
                data-task=task
                autocomplete="off"
                class="control"
                aria-label=label
                placeholder=placeholder
                value=value
                disabled=move || disabled || !hydrated.get()
                on:change=on_change
            />
        </form>
    }
}
