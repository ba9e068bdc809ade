//! The task's heading, which turns into a field when it is pressed. Enter or leaving the field saves it.

use foldback_model::ApiError;
use leptos::ev::KeyboardEvent;
use leptos::html::Textarea;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::drafts::{TextEdit, conflict};
use super::loading::OpenTask;
use super::task_text::{Outcome, TaskText, asks_to_edit};
use crate::components::bind_text;
use crate::overlays::use_overlays;
use crate::shell::use_shortcut;
use crate::store::use_store;
use crate::wording::describe;

#[component]
pub fn Title(task: OpenTask, edit: TextEdit) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let problem = RwSignal::new(None::<ApiError>);
    let open = move || {
        let may_edit = untrack(|| store.may_write());
        if may_edit {
            edit.open(task.issue.get_untracked().title);
        }
        may_edit
    };
    use_shortcut("e", open);

    let save = Callback::new(move |()| {
        let Some(base) = edit.base() else {
            return;
        };
        let text = edit.text.get_untracked();
        let key = edit.key();
        // The store's copy has the latest title, even if the page has not loaded it yet.
        let known = task.issue.get_untracked();
        edit.close();
        problem.set(None);
        spawn_local(async move {
            let (base, error) = match TaskText::Title.save(store, known, &base, &text).await {
                Ok(Outcome::Saved) => return store.discard_draft(&key),
                Ok(Outcome::Conflict(theirs)) => (theirs, conflict()),
                Err(error) => (base, error),
            };
            store.notice(&error);
            if problem.is_disposed() {
                return overlays.report(&error);
            }
            problem.set(Some(error));
            edit.reopen(base, text);
            task.refresh_now();
        });
    });

    let shows_saved = move || !edit.is_open() || problem.read().is_some();
    let press = move |click| {
        if asks_to_edit(&click) {
            open();
        }
    };
    view! {
        <h1
            class="task-title rounded-md"
            class:sr-only=move || !shows_saved()
            class:cursor-text=move || store.may_write()
            class:refused=move || edit.is_open() && store.was_refused(task.id)
            on:click=press
        >
            {move || task.issue.get().title}
        </h1>
        <Show when=move || edit.is_open()>
            <TitleField edit save problem />
        </Show>
    }
}

#[component]
fn TitleField(
    edit: TextEdit,
    save: Callback<()>,
    problem: RwSignal<Option<ApiError>>,
) -> impl IntoView {
    let area = NodeRef::<Textarea>::new();
    bind_text(move || area.get().map(Into::into), edit.text);
    Effect::new(move |_| area.get().map(|area| area.focus().is_ok()));

    let press = move |key: KeyboardEvent| match key.key().as_str() {
        _ if key.is_composing() => {}
        "Enter" => {
            key.prevent_default();
            save.run(());
        }
        "Escape" => {
            problem.set(None);
            edit.cancel();
        }
        _ => {}
    };
    let leave = move |_| {
        // After a refusal, only Enter tries again. Switching to another window is not leaving the field.
        let is_refused = problem.try_with_untracked(Option::is_some) != Some(false);
        if !is_refused && document().has_focus() == Ok(true) {
            save.try_run(());
        }
    };
    let explain = |error: ApiError| {
        view! {
            <p role="alert" class="notice bad">
                {describe(&error)}
                <span class="block text-xs">"Enter saves your title, and Escape discards it."</span>
            </p>
        }
    };
    view! {
        <textarea
            node_ref=area
            aria-label="Title"
            rows="1"
            class="task-title resize-none outline-none field-sizing-content"
            on:input:target=move |event| edit.text.set(event.target().value())
            on:keydown=press
            on:blur=leave
        />
        {move || problem.get().map(explain)}
    }
}
