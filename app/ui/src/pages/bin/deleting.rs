//! Deleting tasks. It asks first only where the delete does more than restoring would undo, or takes more than was
//! named.

use foldback_api::{delete_issue, get_task_sections};
use foldback_model::bin::{DAYS_IN_BIN, DeleteIssue};
use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{Issue, IssuePath};
use foldback_model::{ApiResult, ErrorCode, IssueId};
use leptos::prelude::*;

use super::offer_restore;
use crate::lazy::work_on_demand;
use crate::overlays::{Overlays, Question};
use crate::wording::{counted, describe};

const LASTING_EFFECTS: &str = "Runs on them stop, and undecided approvals of private ones are cancelled. \
                               Restoring undoes neither.";

work_on_demand!(
    /// For a conversation too. False if the person thinks better of it.
    pub async fn delete_task(overlays: Overlays, id: IssueId) -> ApiResult<bool> {
        let sections = get_task_sections(IssuePath { id: id.into() }).await?;
        let task = &sections.detail.issue;
        let name = if task.is_conversation {
            "the conversation"
        } else {
            &task.identifier
        };
        // A conversation's subtasks are listed as tasks of their own, and stay.
        let include_subtasks = !task.is_conversation && !sections.subtasks.is_empty();
        if let Some(question) = question_about(&sections, name, include_subtasks)
            && !overlays.confirm(question).await
        {
            return Ok(false);
        }
        let request = DeleteIssue {
            id: id.into(),
            include_subtasks,
        };
        delete_issue(request).await?;
        let text = if include_subtasks {
            format!("Deleted {name} and its subtasks.")
        } else {
            format!("Deleted {name}.")
        };
        offer_restore(overlays, text, vec![id.uuid().into()], None);
        Ok(true)
    }
);

fn question_about(sections: &TaskSections, name: &str, with_subtasks: bool) -> Option<Question> {
    if with_subtasks {
        let title = format!("Delete {name} and its subtasks?");
        let question = Question::new(title, "Delete with subtasks")
            .text(format!("They stay in the bin for {DAYS_IN_BIN} days."))
            .text(LASTING_EFFECTS);
        return Some(question.dangerous());
    }
    let is_running = sections.runs.iter().any(|run| run.status.is_live());
    let mut approvals = sections.approvals.iter();
    let cancels_approval = sections.detail.issue.visibility.is_private()
        && approvals.any(|link| link.approval.status.is_undecided());
    if !is_running && !cancels_approval {
        return None;
    }
    let mut question = Question::new(format!("Delete {name}?"), "Delete")
        .text(format!("It stays in the bin for {DAYS_IN_BIN} days."));
    if is_running {
        question = question.text("Its agent is stopped, and restoring does not resume that run.");
    }
    if cancels_approval {
        question = question
            .text("Its undecided approvals are cancelled, and restoring does not reopen them.");
    }
    Some(question.dangerous())
}

work_on_demand!(
    /// Deletes each with its subtasks. Those that are gone leave `selected`.
    pub async fn delete_tasks(
        overlays: Overlays,
        tasks: Vec<Issue>,
        selected: RwSignal<Vec<IssueId>>,
    ) -> ApiResult<()> {
        let name = match tasks.as_slice() {
            [] => return Ok(()),
            [only] => {
                if delete_task(overlays, only.id).await? {
                    selected.try_set(Vec::new());
                }
                return Ok(());
            }
            all => counted(all.len() as i64, "task", "tasks"),
        };
        // A list does not know which of them have subtasks, runs or approvals.
        let question = Question::new(format!("Delete {name}?"), "Delete")
            .text(format!(
                "Their subtasks go with them. They stay in the bin for {DAYS_IN_BIN} days."
            ))
            .text(LASTING_EFFECTS);
        if !overlays.confirm(question.dangerous()).await {
            return Ok(());
        }
        delete_each(overlays, &tasks, selected).await
    }
);

async fn delete_each(
    overlays: Overlays,
    tasks: &[Issue],
    selected: RwSignal<Vec<IssueId>>,
) -> ApiResult<()> {
    let is_below_another =
        |task: &&Issue| tasks.iter().any(|other| Some(other.id) == task.parent_id);
    let tops = tasks.iter().filter(|task| !is_below_another(task));
    let mut deleted = Vec::new();
    let mut gone = 0;
    let mut refusal = None;
    // Parents go first, so that a tree is one entry in the bin.
    for task in tops.chain(tasks.iter().filter(is_below_another)) {
        let request = DeleteIssue {
            id: task.id.into(),
            include_subtasks: true,
        };
        match delete_issue(request).await {
            Ok(_) => deleted.push(task.id.uuid().into()),
            // It has gone with a task above it.
            Err(error) if error.code == ErrorCode::NotFound => {}
            Err(error) => {
                let is_about_this_task = matches!(error.status(), 403 | 409);
                refusal.get_or_insert((task, error));
                if is_about_this_task {
                    continue;
                }
                break;
            }
        }
        gone += 1;
        selected.try_update(|ids| ids.retain(|id| *id != task.id));
    }

    let mut text = format!("Deleted {}.", counted(gone, "task", "tasks"));
    if let Some((task, error)) = refusal {
        if deleted.is_empty() {
            return Err(error);
        }
        let total = tasks.len();
        let why = describe(&error);
        text = format!(
            "Deleted {gone} of {total} tasks. {}: {why}",
            task.identifier
        );
    }
    offer_restore(overlays, text, deleted, None);
    Ok(())
}
