//! The content of the dialog.

use foldback_model::overview::ProjectEntry;
use icondata_lu::LuLock;
use leptos::html::{Input, Textarea};
use leptos::prelude::*;

use super::NewTask;
use super::chips::Chips;
use super::draft::Properties;
use super::parent::{Heading, Parent, use_parent};
use super::sending::use_sending;
use super::stand_in::{Handover, TITLE_CLASS};
use crate::components::{Button, Checkbox, Form, FormError, Icon, SubmitButton, bind_text};
use crate::editor::{MarkdownEditor, Uploads};

const PARENT_GONE: &str = "The parent was deleted, or is no longer shared with you. Remove it to create this task by itself.";
const PROJECT_GONE: &str =
    "The project was deleted, or is no longer shared with you. Choose another, or none.";
const PROJECT_ARCHIVED: &str = "The project was archived. Choose another, or none.";

#[component]
pub(super) fn NewTaskForm(
    new_task: NewTask,
    uploads: Uploads,
    handover: Handover,
) -> impl IntoView {
    let NewTask { draft, store, .. } = new_task;
    let properties = draft.properties;
    let parent = use_parent(draft);
    let project = Memo::new(move |_| store.project(properties.read().project_id?));
    let must_be_private =
        Signal::derive(move || parent.read().is_private() || is_private(&project.read()));
    Effect::new(move || {
        if must_be_private.get() && !properties.read().is_private {
            properties.write().is_private = true;
        }
    });

    let title = NodeRef::<Input>::new();
    bind_text(move || title.get().map(Into::into), draft.title.text);
    let obstacle =
        Memo::new(move |_| find_obstacle(&properties.get(), &parent.get(), &project.get()));
    let last_created = RwSignal::new(None::<String>);
    let on_created = Callback::new(move |identifier: String| {
        last_created.set(Some(identifier));
        if let Some(title) = title.get_untracked() {
            let _ = title.focus();
        }
    });
    let save = use_sending(new_task, uploads, obstacle, on_created);
    let description = NodeRef::<Textarea>::new();
    // It has the focus before the stand-in leaves, so that no key falls between the two.
    let take_over = move || {
        let title = title.get()?;
        let description = description.get()?;
        let files = std::mem::take(&mut *handover.files.write_value());
        if !files.is_empty() {
            // The editor may not have put the text into its field yet.
            description.set_value(&draft.description.get_untracked());
            uploads.add(files, &description);
        }
        if handover.is_in_description.get_value() {
            description.focus().ok();
        } else {
            title.focus().ok();
        }
        handover.is_done.set(true);
        if handover.wants_sending.get_value() {
            save.run();
        }
        Some(())
    };
    Effect::new(move |_| take_over());
    let discard = move |_| {
        draft.clear();
        new_task.close();
    };
    let created_link = move || {
        let identifier = last_created.get()?;
        let href = format!("/issues/{identifier}");
        Some(view! {
            <a class="link" href=href on:click=move |_| new_task.close()>
                {format!("Created {identifier}")}
            </a>
        })
    };
    let obstacle_notice = move || {
        let text = obstacle.get()?;
        Some(view! {
            <p role="alert" class="notice bad">
                {text}
            </p>
        })
    };

    view! {
        <Form save class="grid grid-cols-1">
            <div class="grid grid-cols-1 gap-3 px-4 pt-3 pb-4">
                <Heading draft parent />
                <input
                    node_ref=title
                    aria-label=draft.title.label
                    placeholder="Task title"
                    class=TITLE_CLASS
                    autocomplete="off"
                    required
                    autofocus
                    on:input:target=move |event| draft.title.text.set(event.target().value())
                />
                <MarkdownEditor
                    label="Description"
                    text=draft.description
                    uploads
                    area=description
                    placeholder="Add a description…"
                    bare=true
                    class="min-h-24"
                />
                <Chips properties must_be_private />
                <Show when=move || properties.read().is_private>
                    <p class="flex gap-2 text-xs text-private">
                        <Icon glyph=LuLock class="mt-px size-3.5" />
                        {move || readers(&parent.read(), &project.read())}
                    </p>
                </Show>
                {obstacle_notice}
                <FormError save />
            </div>
            <div class="flex flex-wrap items-center justify-end gap-x-4 gap-y-2 border-t px-4 py-3">
                <div class="mr-auto flex items-center gap-3">
                    <Show when=move || !draft.is_blank()>
                        <Button class="quiet -ml-2" on:click=discard>
                            "Discard"
                        </Button>
                    </Show>
                    <span aria-live="polite">{created_link}</span>
                </div>
                <Checkbox label="Create more" checked=new_task.creates_more />
                <SubmitButton save>"Create task"</SubmitButton>
            </div>
        </Form>
    }
}

/// What went away under the draft. The task is not created somewhere else until its author has chosen so.
fn find_obstacle(
    properties: &Properties,
    parent: &Parent,
    project: &Option<ProjectEntry>,
) -> Option<&'static str> {
    if *parent == Parent::Gone {
        return Some(PARENT_GONE);
    }
    let project_id = properties.project_id?;
    let Some(project) = project else {
        return Some(PROJECT_GONE);
    };
    let was_archived_before = properties.archived_project_id == Some(project_id);
    if project.archived && !was_archived_before {
        return Some(PROJECT_ARCHIVED);
    }
    None
}

fn is_private(project: &Option<ProjectEntry>) -> bool {
    project
        .as_ref()
        .is_some_and(|project| project.visibility.is_private())
}

/// Who will read a private task.
fn readers(parent: &Parent, project: &Option<ProjectEntry>) -> &'static str {
    match (parent.is_private(), is_private(project)) {
        (true, true) => {
            "Its parent and its project are private, so it is too. Whoever reads either will read it."
        }
        (true, false) => {
            "Its parent is private, so it is private too. Whoever reads the parent will read it."
        }
        (false, true) => {
            "A task in a private project is always private, and the project's members read it."
        }
        (false, false) => {
            "Only you, its assignee and those you share it with will read it. Not even admins."
        }
    }
}
