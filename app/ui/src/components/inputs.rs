//! Text fields and checkboxes, each bound to a signal.

use std::fmt::Display;
use std::str::FromStr;

use foldback_model::{ApiError, ApiResult, Cents};
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use web_sys::HtmlElement;
use web_sys::js_sys::Reflect;

use crate::wording::parse_dollars;

/// What is typed into one field. It knows its label, so that an error names what the person sees.
#[derive(Clone, Copy)]
pub struct Field {
    pub label: &'static str,
    pub text: RwSignal<String>,
}

impl Field {
    pub fn new(label: &'static str) -> Self {
        Self::holding(label, String::new())
    }

    pub fn holding(label: &'static str, text: impl Into<String>) -> Self {
        Self {
            label,
            text: RwSignal::new(text.into()),
        }
    }

    /// Shows a stored value, and takes up changes to it until the person types something else.
    pub fn following(label: &'static str, stored: Signal<String>) -> Self {
        let field = Self::holding(label, stored.get_untracked());
        let follow = move |now: &String, before: Option<&String>, _| {
            if before == Some(&field.text.get_untracked()) {
                field.text.set(now.clone());
            }
        };
        Effect::watch(move || stored.get(), follow, false);
        field
    }

    pub fn clear(self) {
        self.text.try_set(String::new());
    }

    pub fn parse<T: FromStr<Err: Display>>(self) -> ApiResult<T> {
        let parsed = self.text.get_untracked().parse();
        parsed.map_err(|problem| ApiError::invalid(self.label, problem))
    }

    /// None if it is blank.
    pub fn optional<T: FromStr<Err: Display>>(self) -> ApiResult<Option<T>> {
        if self.text.read_untracked().trim().is_empty() {
            return Ok(None);
        }
        self.parse().map(Some)
    }

    /// An amount in dollars. None if it is blank.
    pub fn cents(self) -> ApiResult<Option<Cents>> {
        let Some(text) = self.optional::<String>()? else {
            return Ok(None);
        };
        let problem = "must be dollars such as 1200 or 12.50, with no comma, up to 21 million";
        let cents = parse_dollars(&text).ok_or_else(|| ApiError::invalid(self.label, problem))?;
        Ok(Some(Cents::clamped(cents)))
    }
}

/// Writes `text` into an input or a text area. Unlike `prop:value`, it keeps what was typed before the WASM arrived.
/// The element still needs an `on:input` that sets `text`.
pub fn bind_text(element: impl Fn() -> Option<HtmlElement> + 'static, text: RwSignal<String>) {
    Effect::new(move |was_bound: Option<bool>| {
        let wanted = text.get();
        let Some(element) = element() else {
            return false;
        };
        let value = Reflect::get(&element, &"value".into()).ok();
        let shown = value
            .and_then(|value| value.as_string())
            .unwrap_or_default();
        let from_the_server = element.get_attribute("value").unwrap_or_default();
        if was_bound != Some(true) && shown != from_the_server {
            text.set(shown);
        } else if shown != wanted {
            let _ = Reflect::set(&element, &"value".into(), &wanted.into());
        }
        true
    });
}

#[component]
pub fn TextInput(
    field: Field,
    #[prop(default = "text")] kind: &'static str,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] optional: bool,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    let input = NodeRef::<Input>::new();
    bind_text(move || input.get().map(Into::into), field.text);
    focus_if(autofocus, move || input.get().map(Into::into));
    view! {
        <label class="field">
            {field.label}
            <input
                node_ref=input
                class="control"
                name=field.label
                aria-label=field.label
                aria-description=hint
                type=kind
                value=field.text.get_untracked()
                autocomplete=autocomplete
                placeholder=placeholder
                required=!optional
                autofocus=autofocus
                on:input:target=move |event| field.text.set(event.target().value())
            /> {hint.map(|hint| view! { <span class="hint">{hint}</span> })}
        </label>
    }
}

/// For plain text. Markdown has an editor of its own.
#[component]
pub fn TextArea(
    field: Field,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] hint: Option<&'static str>,
    #[prop(optional)] class: &'static str,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();
    bind_text(move || area.get().map(Into::into), field.text);
    focus_if(autofocus, move || area.get().map(Into::into));
    // Leptos does not escape the children of a text area, so it gets none.
    view! {
        <label class="field">
            {field.label}
            <textarea
                node_ref=area
                class=format!("control {class}")
                aria-label=field.label
                aria-description=hint
                placeholder=placeholder
                autofocus=autofocus
                on:input:target=move |event| field.text.set(event.target().value())
            /> {hint.map(|hint| view! { <span class="hint">{hint}</span> })}
        </label>
    }
}

/// The attribute alone works only in a dialog, and on a page's first load.
fn focus_if(wanted: bool, element: impl Fn() -> Option<HtmlElement> + 'static) {
    if wanted {
        Effect::new(move |_| element().map(|element| element.focus().is_ok()));
    }
}

#[component]
pub fn Checkbox(
    #[prop(into)] label: String,
    checked: RwSignal<bool>,
    #[prop(optional, into)] hint: Option<String>,
) -> impl IntoView {
    let name = label.clone();
    let description = hint.clone();
    view! {
        <label class="check">
            <input
                type="checkbox"
                aria-label=name
                aria-description=description
                checked=checked.get_untracked()
                prop:checked=move || checked.get()
                on:change:target=move |event| checked.set(event.target().checked())
            />
            <span class="grid min-w-0 gap-0.5 wrap-anywhere">
                {label} {hint.map(|hint| view! { <span class="hint">{hint}</span> })}
            </span>
        </label>
    }
}
