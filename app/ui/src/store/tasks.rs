//! One copy of each task on the screen. An edit shows at once, and is taken back if the server refuses it.

use std::time::Duration;

use foldback_api::update_issue;
use foldback_model::issues::{Issue, UpdateIssue};
use foldback_model::{ApiResult, IssueId};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::Shared;
use leptos::prelude::*;

use super::{AppStore, StateStoreFields};

/// How long a task stays marked after its edit was rolled back.
const REFUSAL_TIME: Duration = Duration::from_millis(1500);

pub(super) struct PendingEdit {
    number: u64,
    update: UpdateIssue,
    /// Ready once the server has answered.
    answered: Shared<oneshot::Receiver<()>>,
}

impl PendingEdit {
    fn is_of(&self, id: IssueId) -> bool {
        self.update.id.id() == Some(id)
    }
}

impl AppStore {
    /// With your unsaved edits, and without its description. None once it is deleted or you cannot read it.
    pub fn task(self, id: IssueId) -> Option<Issue> {
        let mut task = self.state.tasks().read().get(&id).cloned()?;
        for edit in self.state.edits().read().iter() {
            if edit.is_of(id) {
                apply(&edit.update, &mut task);
            }
        }
        Some(task)
    }

    pub fn has_task(self, id: IssueId) -> bool {
        self.state.tasks().read().contains_key(&id)
    }

    /// The store's copy of a task that a query gave. If the task goes, this keeps its last value for the moment
    /// that its view takes to leave.
    pub fn follow(self, task: Issue) -> Signal<Issue> {
        let latest = Memo::new(move |last: Option<&Issue>| {
            let held = self.task(task.id);
            held.unwrap_or_else(|| last.unwrap_or(&task).clone())
        });
        latest.into()
    }

    pub fn was_refused(self, id: IssueId) -> bool {
        self.state.refused().read().contains(&id)
    }

    /// Replies can overtake each other, so an older copy never replaces a newer one.
    pub(super) fn put_tasks(self, tasks: Vec<Issue>) {
        if tasks.is_empty() {
            return;
        }
        let stored = self.state.tasks();
        let mut held = stored.write();
        for mut task in tasks {
            task.description = None;
            let has_newer = held
                .get(&task.id)
                .is_some_and(|known| known.updated_at > task.updated_at);
            if !has_newer {
                held.insert(task.id, task);
            }
        }
    }

    /// Shows the edit before it returns. Await the future to save it. The update must name its task by id.
    pub fn edit_task(self, update: UpdateIssue) -> impl Future<Output = ApiResult<Issue>> + use<> {
        let number = self.next_number();
        let task_id = update.id.id();
        let earlier = task_id.and_then(|id| self.latest_edit_of(id));
        let (answer, answered) = oneshot::channel();
        self.state.edits().write().push(PendingEdit {
            number,
            update: update.clone(),
            answered: answered.shared(),
        });

        async move {
            // The edits of one task are saved in the order in which they were made.
            if let Some(earlier) = earlier {
                let _ = earlier.await;
            }
            let saved = update_issue(update).await.map(|reply| reply.issue);
            self.state
                .edits()
                .write()
                .retain(|edit| edit.number != number);
            drop(answer);
            match (&saved, task_id) {
                (Ok(task), _) if untrack(|| self.has_task(task.id)) => {
                    self.put_tasks(vec![task.clone()])
                }
                (Err(_), Some(id)) => self.mark_refused(id),
                _ => {}
            }
            saved
        }
    }

    fn latest_edit_of(self, id: IssueId) -> Option<Shared<oneshot::Receiver<()>>> {
        let edits = self.state.edits().read_untracked();
        let latest = edits.iter().rfind(|edit| edit.is_of(id))?;
        Some(latest.answered.clone())
    }

    fn mark_refused(self, id: IssueId) {
        self.state.refused().write().push(id);
        let unmark = move || self.state.refused().write().retain(|other| *other != id);
        set_timeout(unmark, REFUSAL_TIME);
    }
}

/// What the server will most likely make of an update. Who can read a task is never guessed.
fn apply(update: &UpdateIssue, task: &mut Issue) {
    if let Some(title) = &update.title {
        task.title = title.to_string();
    }
    if let Some(status) = update.status {
        task.status = status;
    }
    if let Some(priority) = update.priority {
        task.priority = priority;
    }
    if let Some(user_id) = &update.responsible_user_id {
        task.responsible_user_id = Some(user_id.to_string());
    }
    update
        .assignee_user_id
        .apply(&mut task.assignee_user_id, |id| Some(id.to_string()));
    update
        .assignee_agent_id
        .apply(&mut task.assignee_agent_id, |id| Some(*id));
    update
        .project_id
        .apply(&mut task.project_id, |id| Some(*id));
    update.goal_id.apply(&mut task.goal_id, |id| Some(*id));
    update.due_date.apply(&mut task.due_date, |day| Some(day.0));
    for id in update.add_label_ids.iter().flatten() {
        if !task.label_ids.contains(id) {
            task.label_ids.push(*id);
        }
    }
    if let Some(removed) = &update.remove_label_ids {
        task.label_ids.retain(|id| !removed.contains(id));
    }
}
