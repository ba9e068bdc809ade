//! The new-task dialog. Its one draft belongs to the shell, so it outlives the dialog, the page and the parent task.

mod chips;
mod draft;
mod form;
mod parent;
mod sending;
mod stand_in;
mod tracking;

use chrono::NaiveDate;
use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::{GoalId, IssueId, LabelId, ProjectId, Subject};
use leptos::prelude::*;

use self::draft::Draft;
use self::form::NewTaskForm;
use self::stand_in::{Handover, StandIn};
use crate::components::Dialog;
use crate::editor::Uploads;
use crate::lazy::{fetch_dialogs_on_first_use, on_demand};
use crate::store::{AppStore, use_store};

/// What the button that opens the dialog knows about the task.
#[derive(Clone, Default)]
pub struct Preset {
    pub parent_id: Option<IssueId>,
    pub project_id: Option<ProjectId>,
    pub status: Option<IssueStatus>,
    pub priority: Option<Priority>,
    pub assignee: Option<Subject>,
    pub label_ids: Vec<LabelId>,
    pub due_date: Option<NaiveDate>,
    pub goal_id: Option<GoalId>,
}

#[derive(Clone, Copy)]
pub struct NewTask {
    is_open: RwSignal<bool>,
    /// Whether the dialog stays open for another task.
    creates_more: RwSignal<bool>,
    draft: Draft,
    store: AppStore,
}

pub fn provide_new_task() {
    provide_context(NewTask {
        is_open: RwSignal::new(false),
        creates_more: RwSignal::new(false),
        draft: Draft::new(),
        store: use_store(),
    });
}

pub fn use_new_task() -> NewTask {
    expect_context()
}

impl NewTask {
    /// An unsent draft comes back, with whatever `preset` names in place of its own.
    pub fn open(self, preset: Preset) {
        untrack(|| {
            if self.draft.is_blank() {
                self.draft.clear();
            }
            let parent = preset.parent_id.and_then(|id| self.store.task(id));
            let project = preset.project_id.and_then(|id| self.store.project(id));
            let mut properties = self.draft.properties.write();
            properties.apply(preset);
            if parent.is_some_and(|parent| parent.visibility.is_private()) {
                properties.is_private = true;
            }
            if let Some(project) = project
                && project.archived
            {
                properties.archived_project_id = Some(project.id);
            }
        });
        self.is_open.set(true);
    }

    fn close(self) {
        self.is_open.try_set(false);
    }
}

#[component]
pub fn NewTaskDialog() -> impl IntoView {
    let new_task = use_new_task();
    let uploads = Uploads::new(new_task.draft.description);
    new_task.draft.keep_in_storage(new_task.store);
    fetch_dialogs_on_first_use();
    view! {
        <Dialog
            open=new_task.is_open
            on_close=move || new_task.close()
            title="New task"
            class="wide"
            bare=true
        >
            <Content new_task uploads />
        </Dialog>
    }
}

#[component]
fn Content(new_task: NewTask, uploads: Uploads) -> impl IntoView {
    let handover = Handover::new();
    view! {
        <Show when=move || !handover.is_done.get()>
            <StandIn draft=new_task.draft handover />
        </Show>
        {new_task_form(new_task, uploads, handover)}
    }
}

on_demand!(
    fn new_task_form(new_task: NewTask, uploads: Uploads, handover: Handover) {
        view! { <NewTaskForm new_task uploads handover /> }
    }
);
