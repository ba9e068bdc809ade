//! Adding a blocker to a task, and taking one off.

use std::sync::LazyLock;

use foldback_api::{get_issue, update_issue};
use foldback_model::issues::{GetIssue, IssueDetail, UpdateIssue};
use foldback_model::{ApiResult, IssueId};
use futures::lock::Mutex;
use leptos::prelude::*;

use crate::overlays::{Overlays, Picker};
use crate::store::AppStore;

/// An edit replaces the whole list, so two at once would undo each other.
static ONE_AT_A_TIME: LazyLock<Mutex<()>> = LazyLock::new(Mutex::default);

/// Starts from the server's list, because the page's may lack a change that was just made.
async fn edit_blockers(id: IssueId, edit: impl FnOnce(&mut Vec<IssueId>)) -> ApiResult<()> {
    let _turn = ONE_AT_A_TIME.lock().await;
    let mut blockers = blockers_of(&get_issue(GetIssue::of(id.into())).await?);
    edit(&mut blockers);
    let update = UpdateIssue {
        blocked_by_issue_ids: Some(blockers.into_iter().map(Into::into).collect()),
        ..UpdateIssue::of(id)
    };
    update_issue(update).await.map(drop)
}

/// With the locked ones, because a manager who left one out would take it off.
fn blockers_of(task: &IssueDetail) -> Vec<IssueId> {
    task.relations
        .blocked_by
        .iter()
        .map(|blocker| blocker.issue.id())
        .collect()
}

pub async fn remove_blocker(id: IssueId, blocker_id: IssueId) -> ApiResult<()> {
    edit_blockers(id, |blockers| blockers.retain(|other| *other != blocker_id)).await
}

/// Opens a search for the task that this one waits for, and saves the choice.
pub fn pick_blocker(
    task: &IssueDetail,
    store: AppStore,
    overlays: Overlays,
    on_change: Callback<()>,
) {
    let id = task.issue.id;
    let present = blockers_of(task);
    let choice = Picker::tasks("Find the task that this one waits for", store)
        .filter_map(move |found| (found.id != id).then_some(found.id))
        .ticked(move |found| present.contains(found))
        .pick(overlays, None);
    overlays.spawn(async move {
        let Some(blocker_id) = choice.await else {
            return Ok(());
        };
        let add = |blockers: &mut Vec<IssueId>| {
            if !blockers.contains(&blocker_id) {
                blockers.push(blocker_id);
            }
        };
        edit_blockers(id, add).await?;
        on_change.try_run(());
        Ok(())
    });
}
