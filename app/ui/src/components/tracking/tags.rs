//! A task's labels and its due date, on a row or a card. Each opens its picker.

use foldback_model::issues::Issue;
use foldback_model::labels::LabelEntry;
use leptos::prelude::*;

use super::{Urgency, day_name};
use crate::components::Icon;
use crate::components::task_edits::{Property, use_task_edits};
use crate::dom;
use crate::store::use_store;

/// How many labels a row names. It counts the rest.
const MAX_NAMED: usize = 2;
/// How many of the rest show their colour.
const MAX_DOTS: usize = 3;

#[component]
pub fn LabelDot(color: String) -> impl IntoView {
    view! {
        <svg aria-hidden="true" viewBox="0 0 8 8" class="label-dot">
            <circle cx="4" cy="4" r="4" fill=color />
        </svg>
    }
}

#[component]
pub fn LabelChip(label: LabelEntry) -> impl IntoView {
    view! {
        <span class="tag label">
            <LabelDot color=label.color />
            <span class="truncate">{label.name}</span>
        </span>
    }
}

/// "Bug, Design".
pub fn label_names(labels: &[LabelEntry]) -> String {
    let names = labels.iter().map(|label| label.name.as_str());
    Vec::from_iter(names).join(", ")
}

#[component]
pub fn LabelTags(task: Signal<Issue>) -> impl IntoView {
    let store = use_store();
    let labels = Memo::new(move |_| store.labels_of(&task.read().label_ids));
    let words = Signal::derive(move || label_names(&labels.read()));
    let face = move || {
        let mut named = labels.get();
        let rest = named.split_off(named.len().min(MAX_NAMED));
        let chips = named.into_iter().map(|label| view! { <LabelChip label /> });
        (chips.collect_view(), count_tag(rest)).into_any()
    };
    tag_button(task, Property::Labels, words, ViewFn::from(face))
}

fn count_tag(labels: Vec<LabelEntry>) -> Option<impl IntoView> {
    if labels.is_empty() {
        return None;
    }
    let count = format!("+{}", labels.len());
    let first = labels.into_iter().take(MAX_DOTS);
    let dots = first.map(|label| view! { <LabelDot color=label.color /> });
    Some(view! {
        <span class="tag shrink-0 tabular-nums">
            <span class="flex -space-x-0.5">{dots.collect_view()}</span>
            {count}
        </span>
    })
}

#[component]
pub fn DueTag(task: Signal<Issue>) -> impl IntoView {
    let store = use_store();
    let urgency = move || Urgency::of(&task.read(), store.today());
    let name = move || Some(day_name(task.read().due_date?, store.today()));
    let words = Signal::derive(move || match name() {
        Some(name) if urgency() == Urgency::Overdue => format!("{name}, overdue"),
        name => name.unwrap_or_default(),
    });
    let face = move || {
        view! {
            <span class="tag" data-urgency=urgency().key()>
                <Icon glyph=urgency().glyph() />
                {name()}
            </span>
        }
    };
    tag_button(task, Property::Due, words, ViewFn::from(face))
}

/// It is there only while `words`, its value, is not empty.
fn tag_button(
    task: Signal<Issue>,
    property: Property,
    words: Signal<String>,
    face: ViewFn,
) -> AnyView {
    let store = use_store();
    let edits = use_task_edits();
    let open = move |click: leptos::ev::MouseEvent| {
        edits.pick(property, vec![task.get_untracked()], dom::pressed(&click));
    };
    let label = move || {
        let identifier = &task.read().identifier;
        format!("{} of {identifier}: {}", property.label(), words.get())
    };
    let button = move || {
        let face = face.clone();
        view! {
            <button
                type="button"
                class="tag-button"
                data-property=property.key()
                aria-label=label
                title=words
                disabled=move || !store.may_write() || !store.hydrated()
                on:click=open
            >
                {move || face.run()}
            </button>
        }
    };
    view! { <Show when=move || !words.read().is_empty()>{button()}</Show> }.into_any()
}
