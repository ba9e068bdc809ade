//! What has been typed and chosen for a new task. It names other work by id only, so it holds nobody else's text.

use chrono::NaiveDate;
use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::{GoalId, IssueId, LabelId, ProjectId, Subject};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Preset;
use crate::components::Field;
use crate::store::AppStore;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Properties {
    pub parent_id: Option<IssueId>,
    /// Without one, a subtask takes its parent's.
    pub project_id: Option<ProjectId>,
    /// A project that was already archived when the author started the task from it.
    pub archived_project_id: Option<ProjectId>,
    pub status: Option<IssueStatus>,
    pub priority: Option<Priority>,
    pub assignee: Option<Subject>,
    pub label_ids: Vec<LabelId>,
    pub due_date: Option<NaiveDate>,
    /// Without one, the task takes its parent's or its project's, unless `has_no_goal` says otherwise.
    pub goal_id: Option<GoalId>,
    pub has_no_goal: bool,
    /// A private parent or project sets this, and only the author unsets it. So the task stays private when that
    /// parent or project is deleted, opened or exchanged for another.
    pub is_private: bool,
    /// The idempotency key, from the first attempt to send until the task is known to exist. It is stored with the
    /// draft, so that a retry after a reload makes no second task either.
    pub attempt: Option<Uuid>,
}

impl Properties {
    pub fn apply(&mut self, preset: Preset) {
        self.parent_id = preset.parent_id.or(self.parent_id);
        self.project_id = preset.project_id.or(self.project_id);
        self.status = preset.status.or(self.status);
        self.priority = preset.priority.or(self.priority);
        self.assignee = preset.assignee.or(self.assignee.take());
        self.due_date = preset.due_date.or(self.due_date);
        self.goal_id = preset.goal_id.or(self.goal_id);
        self.has_no_goal &= self.goal_id.is_none();
        self.add_labels(preset.label_ids);
    }

    pub fn add_labels(&mut self, ids: Vec<LabelId>) {
        self.label_ids.retain(|id| !ids.contains(id));
        self.label_ids.extend(ids);
    }

    /// Until one is chosen, it follows the assignee as the server's default does.
    pub fn status(&self) -> IssueStatus {
        match self.status {
            Some(status) => status,
            None if self.assignee.is_some() => IssueStatus::Todo,
            None => IssueStatus::Backlog,
        }
    }

    pub fn priority(&self) -> Priority {
        self.priority.unwrap_or(Priority::Medium)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub title: Field,
    pub description: RwSignal<String>,
    pub properties: RwSignal<Properties>,
}

#[derive(Serialize, Deserialize)]
struct StoredDraft {
    title: String,
    description: String,
    properties: Properties,
}

impl Draft {
    pub fn new() -> Self {
        Self {
            title: Field::new("Title"),
            description: RwSignal::default(),
            properties: RwSignal::default(),
        }
    }

    pub fn is_blank(self) -> bool {
        self.title.text.read().trim().is_empty() && self.description.read().trim().is_empty()
    }

    pub fn clear(self) {
        self.title.clear();
        self.description.set(String::new());
        self.properties.set(Properties::default());
    }

    /// Takes up the stored draft, and from then on stores each change.
    pub fn keep_in_storage(self, store: AppStore) {
        let key = format!("new task in {}", store.company_id());
        Effect::new(move |ran_before: Option<()>| {
            if ran_before.is_none()
                && let Some(stored) = store.draft::<StoredDraft>(&key)
            {
                self.title.text.set(stored.title);
                self.description.set(stored.description);
                self.properties.set(stored.properties);
            }
            let present = StoredDraft {
                title: self.title.text.get(),
                description: self.description.get(),
                properties: self.properties.get(),
            };
            if self.is_blank() {
                store.discard_draft(&key);
            } else {
                store.save_draft(&key, &present);
            }
        });
    }
}
