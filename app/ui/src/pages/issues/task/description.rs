//! The task's description, which turns into an editor when it is pressed.

use leptos::prelude::*;

use super::drafts::{EditButtons, TextEdit, conflict};
use super::loading::OpenTask;
use super::mentions::{is_recent, offer_to_share};
use super::rich_text::{Rendered, RichText};
use super::task_text::{Outcome, TaskText, asks_to_edit};
use crate::components::{Form, FormError};
use crate::data::{part, use_save};
use crate::editor::{MarkdownEditor, ShownWhenSent, Uploads};
use crate::store::use_store;

#[component]
pub fn Description(task: OpenTask, edit: TextEdit) -> impl IntoView {
    let store = use_store();
    let source = part(task.sections, |sections| {
        TaskText::Description.of(&sections.detail.issue)
    });
    let text = part(task.sections, |sections| Rendered {
        html: sections.detail.description_html.clone().unwrap_or_default(),
        revision: sections.detail.issue.description_revision,
    });
    let press = move |click| {
        if untrack(|| store.may_write()) && asks_to_edit(&click) {
            edit.open(source.get_untracked());
        }
    };
    let shows_saved = move || edit.shows_saved(&source.read());
    let is_empty = move || source.read().is_empty();
    let may_tick = Signal::derive(move || store.may_write() && !edit.is_open());
    let just_written = Signal::derive(move || {
        if edit.is_open() {
            return Some(edit.text.get());
        }
        // The editor keeps its text when it closes.
        let was_edited_here = !edit.text.read().is_empty();
        let is_new = is_recent(task.issue.read().created_at);
        (was_edited_here || is_new).then(|| source.get())
    });
    view! {
        <div hidden=move || is_empty() || !shows_saved() class:cursor-text=may_tick on:click=press>
            <RichText
                task_id=task.id
                comment_id=None
                text
                may_tick
                on_tick=Callback::new(move |()| task.refresh_now())
            />
        </div>
        <Show when=move || is_empty() && may_tick.get()>
            <button
                type="button"
                class="min-h-9 cursor-text text-left text-[0.875rem] text-soft"
                disabled=move || !store.hydrated()
                on:click=move |_| edit.open(String::new())
            >
                "Add a description…"
            </button>
        </Show>
        <Show when=move || edit.is_open()>
            <DescriptionForm task edit />
        </Show>
        {offer_to_share(task, just_written)}
    }
}

#[component]
fn DescriptionForm(task: OpenTask, edit: TextEdit) -> impl IntoView {
    let store = use_store();
    let uploads = Uploads::new(edit.text);
    let save = use_save(move |_| {
        let key = edit.key();
        let base = edit.base().unwrap_or_default();
        let known = task.saved();
        async move {
            let text = uploads.finish().await?;
            match TaskText::Description
                .save(store, known, &base, &text)
                .await?
            {
                Outcome::Saved => {
                    store.discard_draft(&key);
                    task.refresh().await;
                    edit.finish(text);
                    Ok(())
                }
                Outcome::Conflict(theirs) => {
                    task.refresh_now();
                    edit.note_conflict(theirs);
                    Err(conflict())
                }
            }
        }
    });
    view! {
        <ShownWhenSent save text=edit.text uploads>
            <Form save class="grid grid-cols-1 gap-2">
                <MarkdownEditor
                    label="Description"
                    text=edit.text
                    uploads
                    placeholder="Add a description…"
                    class="min-h-28"
                    autofocus=true
                >
                    <EditButtons edit save />
                </MarkdownEditor>
                <FormError save />
            </Form>
        </ShownWhenSent>
    }
}
