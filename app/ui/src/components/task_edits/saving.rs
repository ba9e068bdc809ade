//! Picks a value, asks if access would change, and saves.

use std::sync::Arc;

use foldback_model::issues::{Issue, UpdateIssue};
use foldback_model::{ApiError, ApiResult};
use futures::{StreamExt, stream};
use leptos::prelude::*;
use web_sys::HtmlElement;

use super::{Edit, Property};
use crate::components::sharing::{AccessQuestions, use_access_questions};
use crate::components::tracking::{Target, open_picker};
use crate::dom;
use crate::overlays::{Overlays, use_overlays};
use crate::store::{AppStore, use_store};
use crate::wording::describe;

/// How many requests of a bulk edit are under way at once.
pub(super) const AT_ONCE: usize = 2;
/// How many of the refused tasks a message names.
const MAX_NAMED: usize = 10;

/// A task as it is, and what is to become of it.
pub(super) type Planned = (Issue, UpdateIssue);

#[derive(Clone, Copy)]
pub struct TaskEdits {
    pub(super) store: AppStore,
    pub(super) overlays: Overlays,
    pub(super) access: AccessQuestions,
}

pub fn use_task_edits() -> TaskEdits {
    TaskEdits {
        store: use_store(),
        overlays: use_overlays(),
        access: use_access_questions(),
    }
}

impl TaskEdits {
    /// Opens the property's picker beside `anchor`, and gives the tasks the value that is chosen.
    pub fn pick(self, property: Property, tasks: Vec<Issue>, anchor: Option<HtmlElement>) {
        let Some(picker) = property.picker(self.store) else {
            return open_picker(property, self.target(tasks), anchor);
        };
        let shown = tasks.clone();
        let picker = picker.ticked(move |edit| shown.iter().all(|task| edit.is_true_of(task)));
        let choice = picker.pick(self.overlays, anchor);
        self.overlays.spawn(async move {
            match choice.await {
                Some(edit) => self.apply(&edit, tasks).await,
                None => Ok(()),
            }
        });
    }

    /// Follows the tasks while a picker stays open. One that an edit takes out of its list keeps its last value.
    fn target(self, tasks: Vec<Issue>) -> Target {
        let latest = ArcMemo::new(move |last: Option<&Vec<Issue>>| {
            let known = last.unwrap_or(&tasks).iter();
            let now = |task: &Issue| self.store.task(task.id).unwrap_or_else(|| task.clone());
            Vec::from_iter(known.map(now))
        });
        let shown = latest.clone();
        Target {
            store: self.store,
            overlays: self.overlays,
            has: Arc::new(move |edit| shown.read().iter().all(|task| edit.is_true_of(task))),
            apply: Arc::new(move |edit| self.set(edit, latest.get_untracked())),
        }
    }

    pub fn set(self, edit: Edit, tasks: Vec<Issue>) {
        self.overlays
            .spawn(async move { self.apply(&edit, tasks).await });
    }

    /// For any other edit that may change who can read the task, such as a move.
    pub fn save(self, task: Issue, update: UpdateIssue) {
        self.overlays.spawn(self.save_all(vec![(task, update)]));
    }

    async fn apply(self, edit: &Edit, tasks: Vec<Issue>) -> ApiResult<()> {
        let mut plan = Vec::new();
        for task in tasks {
            // It may have changed while the picker was open.
            let task = untrack(|| self.store.task(task.id)).unwrap_or(task);
            if !edit.is_true_of(&task) {
                let update = edit.update_for(&task);
                plan.push((task, update));
            }
        }
        self.save_all(plan).await
    }

    /// All of it shows at once. Each task is saved by itself, so one refusal leaves the others changed.
    async fn save_all(self, plan: Vec<Planned>) -> ApiResult<()> {
        if !self.confirm_access(&plan).await? {
            return Ok(());
        }
        let count = plan.len();
        let mut saves = Vec::new();
        // With it, a colleague is told of all these edits in one notification.
        let batch_id = (count > 1).then(|| dom::random_id().into());
        for (task, mut update) in plan {
            update.batch_id = batch_id;
            let saving = self.store.edit_task(update);
            saves.push(async move { saving.await.err().map(|error| (task.identifier, error)) });
        }
        let outcomes: Vec<_> = stream::iter(saves).buffered(AT_ONCE).collect().await;
        let refusals = Vec::from_iter(outcomes.into_iter().flatten());
        match refusals.as_slice() {
            [] if count > 1 => self.overlays.say(format!("Changed {count} tasks")),
            [] => {}
            [(_, error)] if count == 1 => return Err(error.clone()),
            [first, ..] => return Err(partly_refused(count, first, &refusals)),
        }
        Ok(())
    }
}

type Refusal = (String, ApiError);

fn partly_refused(count: usize, (identifier, error): &Refusal, refusals: &[Refusal]) -> ApiError {
    let changed = count - refusals.len();
    let mut message = format!("Changed {changed} of {count} tasks");
    if refusals.len() > 1 {
        let named = refusals.iter().take(MAX_NAMED);
        let named = Vec::from_iter(named.map(|(identifier, _)| identifier.as_str()));
        message += &format!(", but not {}", named.join(", "));
    }
    if refusals.len() > MAX_NAMED {
        message += &format!(" and {} more", refusals.len() - MAX_NAMED);
    }
    error
        .code
        .because(format!("{message}. {identifier}: {}", describe(error)))
}
