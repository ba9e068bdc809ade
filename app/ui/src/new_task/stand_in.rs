//! Takes what is typed into the dialog while the form's code is on its way.

use leptos::ev::KeyboardEvent;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;
use web_sys::{ClipboardEvent, DragEvent, File};

use super::draft::Draft;
use crate::components::bind_text;
use crate::editor::{allow_files, dropped_files, pasted_files};

pub(super) const TITLE_CLASS: &str =
    "min-h-9 w-full text-lg font-semibold tracking-tight outline-none placeholder:text-soft";

/// How far the author had come when the form arrived.
#[derive(Clone, Copy)]
pub(super) struct Handover {
    pub is_done: RwSignal<bool>,
    pub is_in_description: StoredValue<bool>,
    pub wants_sending: StoredValue<bool>,
    /// Pasted or dropped into the description. The form uploads them.
    pub files: StoredValue<Vec<File>, LocalStorage>,
}

impl Handover {
    pub fn new() -> Self {
        Self {
            is_done: RwSignal::new(false),
            is_in_description: StoredValue::new(false),
            wants_sending: StoredValue::new(false),
            files: StoredValue::new_local(Vec::new()),
        }
    }
}

#[component]
pub(super) fn StandIn(draft: Draft, handover: Handover) -> impl IntoView {
    let title = NodeRef::<Input>::new();
    let description = NodeRef::<Textarea>::new();
    bind_text(move || title.get().map(Into::into), draft.title.text);
    bind_text(move || description.get().map(Into::into), draft.description);
    let note_sending = move |key: KeyboardEvent| {
        let is_in_title = !handover.is_in_description.get_value();
        let sends = is_in_title || key.ctrl_key() || key.meta_key();
        if key.key() == "Enter" && sends && !key.is_composing() {
            handover.wants_sending.set_value(true);
        }
    };
    let keep = move |files: Vec<File>| handover.files.write_value().extend(files);
    let paste = move |paste: ClipboardEvent| {
        let files = pasted_files(&paste);
        if !files.is_empty() {
            paste.prevent_default();
            keep(files);
        }
    };
    view! {
        <div class="grid grid-cols-1 gap-3 px-4 pt-3" on:keydown=note_sending>
            <h2 class="leading-7 font-medium">"New task"</h2>
            <input
                node_ref=title
                aria-label=draft.title.label
                placeholder="Task title"
                class=TITLE_CLASS
                autocomplete="off"
                autofocus
                on:focus=move |_| handover.is_in_description.set_value(false)
                on:input:target=move |event| draft.title.text.set(event.target().value())
            />
            <textarea
                node_ref=description
                aria-label="Description"
                placeholder="Add a description…"
                class="min-h-24 resize-none pt-2.5 outline-none placeholder:text-soft"
                on:focus=move |_| handover.is_in_description.set_value(true)
                on:input:target=move |event| draft.description.set(event.target().value())
                on:paste=paste
                on:dragover=allow_files
                on:drop=move |drop: DragEvent| keep(dropped_files(&drop))
            />
        </div>
    }
}
