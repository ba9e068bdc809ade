//! Forms. The browser holds what is typed, so a failed save or a reload of the page's data never loses it.

use std::fmt::Display;
use std::str::FromStr;

use foldback_model::issues::Visibility;
use foldback_model::{ApiError, ApiResult, ErrorCode};
use icondata_lu::{LuGlobe, LuLock};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos::wasm_bindgen::JsCast;
use web_sys::{Element, FormData, HtmlFormElement, HtmlInputElement, HtmlTextAreaElement};

use super::icon;
use super::select::forget_choices;
use super::uploads::embed_images;

use crate::screen::{Action, SIGNED_OUT, Then, screen};
use crate::{dom, drafts};

/// A submitted form. Fields are named as they are labelled, so that an error names what the user sees.
pub struct Fields {
    data: FormData,
    verb: String,
}

impl Fields {
    /// The label of the button that was pressed; empty if a shortcut submitted the form.
    pub fn verb(&self) -> &str {
        &self.verb
    }

    pub fn text(&self, label: &str) -> String {
        self.data.get(label).as_string().unwrap_or_default()
    }

    /// Every value of a group of checkboxes.
    pub fn all(&self, label: &str) -> impl Iterator<Item = String> {
        self.data
            .get_all(label)
            .into_iter()
            .filter_map(|value| value.as_string())
    }

    pub fn chosen<T: FromStr<Err: Display>>(&self, label: &str) -> ApiResult<Vec<T>> {
        self.all(label)
            .map(|value| {
                value
                    .parse()
                    .map_err(|problem| ApiError::invalid(label, problem))
            })
            .collect()
    }

    pub fn get<T: FromStr<Err: Display>>(&self, label: &str) -> ApiResult<T> {
        self.text(label)
            .parse()
            .map_err(|problem| ApiError::invalid(label, problem))
    }

    pub fn option<T: FromStr<Err: Display>>(&self, label: &str) -> ApiResult<Option<T>> {
        if self.text(label).trim().is_empty() {
            Ok(None)
        } else {
            self.get(label).map(Some)
        }
    }
}

#[component]
pub fn Form<F: Future<Output = ApiResult<Then>> + 'static>(
    /// The label of the submit button.
    verb: &'static str,
    /// The labels of further submit buttons.
    #[prop(optional)]
    others: &'static [&'static str],
    submit: impl Fn(Fields) -> F + 'static,
    /// Puts the button beside the fields.
    #[prop(optional)]
    inline: bool,
    children: Children,
) -> impl IntoView {
    form(
        verb,
        others,
        Box::new(move |fields| Box::pin(submit(fields))),
        inline,
        children(),
    )
}

fn form(
    verb: &'static str,
    others: &'static [&'static str],
    submit: Box<dyn Fn(Fields) -> Action>,
    inline: bool,
    fields: AnyView,
) -> AnyView {
    // Being busy and having failed are kept in the DOM, which outlives signals when the page is drawn again.
    let screen = screen();
    let on_submit = move |event: SubmitEvent| {
        event.prevent_default();
        let form: HtmlFormElement = event_target(&event);
        let Some(data) = FormData::new_with_form(&form)
            .ok()
            .filter(|_| !form.has_attribute("data-busy"))
        else {
            return;
        };
        let saving = submit(Fields {
            data,
            verb: event
                .submitter()
                .and_then(|button| button.text_content())
                .unwrap_or_default(),
        });
        set_busy(&form, true);
        spawn_local(async move {
            let mut outcome = saving.await;
            set_busy(&form, false);
            if let (Err(error), Some(pinned)) = (&mut outcome, pinned_in(&form))
                && error.code == ErrorCode::StaleRevision
            {
                error.error = "Someone changed this while you typed. Read their version on this page; sending again overrides it.".into();
                pinned.set_value(&current_version(error).unwrap_or(pinned.default_value()));
                screen.look_again();
            }
            explain(&form, outcome.as_ref().err());
            if let Ok(then) = outcome {
                if matches!(then, Then::Refresh) {
                    form.reset();
                    forget_choices(&form);
                    form.closest("details")
                        .into_iter()
                        .flatten()
                        .for_each(|details| drop(details.remove_attribute("open")));
                }
                screen.follow(then);
            }
        });
    };
    let busy = move || !screen.hydrated.get();
    let layout = if inline {
        "flex flex-wrap items-end gap-2 [&>label]:flex-1 [&>label]:basis-36"
    } else {
        "grid grid-cols-1 gap-4"
    };
    // Setting a value, even its own, stops it from following the attribute.
    let pin = |event: leptos::ev::Event| {
        let form = event_target::<Element>(&event)
            .closest("form")
            .ok()
            .flatten();
        form.and_then(|form| pinned_in(&form))
            .inspect(|pinned| pinned.set_value(&pinned.value()));
    };
    view! {
        <form method="post" class=layout on:submit=on_submit on:input=pin>
            {fields}
            <div class="flex flex-wrap gap-2 in-data-busy:opacity-55">
                <button class="button primary" disabled=busy>
                    {verb}
                </button>
                {others
                    .iter()
                    .map(|verb| {
                        view! {
                            <button class="button" disabled=busy>
                                {*verb}
                            </button>
                        }
                    })
                    .collect_view()}
            </div>
            <p
                hidden
                role="alert"
                class="w-full rounded-md bg-bad-wash px-3 py-2 text-bad wrap-anywhere"
            >
                <span />
                // In another tab, so that what is typed here survives.
                <a hidden class="link ml-1" href="/sign-in" target="_blank">
                    "Sign in again, then retry."
                </a>
            </p>
        </form>
    }
    .into_any()
}

/// Words typed during a save would be cleared with those that were saved.
fn set_busy(form: &HtmlFormElement, busy: bool) {
    let _ = form.toggle_attribute_with_force("data-busy", busy);
    for field in dom::all("textarea, input.control")
        .iter()
        .filter(|field| form.contains(Some(field)))
    {
        let _ = field.toggle_attribute_with_force("readonly", busy);
    }
}

fn explain(form: &Element, error: Option<&ApiError>) -> Option<()> {
    let alert = form.last_element_child()?;
    let signed_out = error.is_some_and(|error| error.code == ErrorCode::Unauthenticated);
    alert
        .first_element_child()?
        .set_text_content(error.map(|error| if signed_out { SIGNED_OUT } else { &error.error }));
    alert
        .last_element_child()?
        .toggle_attribute_with_force("hidden", !signed_out)
        .ok()?;
    alert
        .toggle_attribute_with_force("hidden", error.is_none())
        .ok()
        .map(drop)
}

/// Submits `Version`: the version of a record that was on the page when the user began to type.
#[component]
pub fn Pinned(version: String) -> impl IntoView {
    view! { <input hidden name="Version" value=version /> }
}

/// What a refusal says the record is at. The page may not have heard of that version yet.
fn current_version(refusal: &ApiError) -> Option<String> {
    let details = refusal.details.as_ref()?;
    let number = details["currentRevision"]
        .as_i64()
        .map(|number| number.to_string());
    number.or(details["currentRevisionId"].as_str().map(String::from))
}

fn pinned_in(form: &Element) -> Option<HtmlInputElement> {
    form.query_selector("[name=Version]").ok()??.dyn_into().ok()
}

#[component]
pub fn Input(
    label: &'static str,
    #[prop(default = "text")] kind: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(default = "off")] autocomplete: &'static str,
    #[prop(optional)] placeholder: Option<&'static str>,
    #[prop(optional)] optional: bool,
    /// Whether it holds a task's identifier, and so suggests tasks.
    #[prop(optional)]
    task: bool,
    #[prop(optional)] autofocus: bool,
) -> impl IntoView {
    view! {
        <label class="field">
            {label}
            <input
                class="control"
                name=label
                type=kind
                value=value
                autocomplete=autocomplete
                placeholder=placeholder
                required=!optional
                data-task=task
                data-autofocus=autofocus
            />
        </label>
    }
}

#[component]
pub fn TextArea(
    label: &'static str,
    #[prop(optional, into)] value: String,
    #[prop(default = "Markdown")] placeholder: &'static str,
    /// Whether it is a task's text, which takes pasted images and completes mentions.
    #[prop(optional)]
    images: bool,
) -> impl IntoView {
    let screen = screen();
    let embed = move |event: &leptos::ev::Event, transfer| {
        if images && embed_images(screen, event_target(event), transfer) {
            event.prevent_default();
        }
    };
    let area = NodeRef::<leptos::html::Textarea>::new();
    Effect::new(move || _ = area.get().and_then(|area| drafts::restore(screen, &area)));
    let submit_on_control_enter = |event: KeyboardEvent| {
        let area = event
            .target()
            .and_then(|target| target.dyn_into::<HtmlTextAreaElement>().ok());
        if let Some(form) = area
            .and_then(|area| area.form())
            .filter(|_| event.key() == "Enter" && (event.ctrl_key() || event.meta_key()))
        {
            let _ = form.request_submit();
        }
    };
    view! {
        <label class="field">
            {label}
            <textarea
                node_ref=area
                class="control max-h-[60vh] min-h-24 py-2 field-sizing-content"
                name=label
                aria-label=label
                data-mentions=images
                placeholder=placeholder
                prop:defaultValue=value
                on:keydown=submit_on_control_enter
                on:paste=move |event| embed(&event, event.clipboard_data())
                on:drop=move |event| embed(&event, event.data_transfer())
            />
        </label>
    }
}

/// Submits `Visibility`.
#[component]
pub fn VisibilityChoice(
    /// Who reads it if it is private.
    private_readers: &'static str,
) -> impl IntoView {
    let choice = |visibility: Visibility, glyph, name, readers| {
        view! {
            <label class="card flex cursor-pointer items-start gap-3 p-3 has-checked:border-accent has-checked:bg-accent-wash">
                <input
                    type="radio"
                    name="Visibility"
                    value=visibility.to_string()
                    checked=!visibility.is_private()
                    class="mt-1 accent-indigo-600"
                />
                <span class="grid gap-0.5">
                    <span class="flex items-center gap-1.5 font-medium">{icon(glyph)} {name}</span>
                    <span class="hint">{readers}</span>
                </span>
            </label>
        }
    };
    view! {
        <fieldset class="grid gap-2 sm:grid-cols-2">
            <legend class="mb-1.5 font-medium">"Who can read it"</legend>
            {choice(Visibility::Open, LuGlobe, "Open", "Everyone in the company")}
            {choice(Visibility::Private, LuLock, "Private", private_readers)}
        </fieldset>
    }
}
