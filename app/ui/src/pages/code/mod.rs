//! Reviewing a branch: on its task, and on a page of its own.

mod changes;
mod commits;
mod file;
mod lines;
mod page;
mod push;
mod quoting;
mod request;
mod review;
mod section;
mod unseen;

use foldback_model::Action;
use foldback_model::IssueId;
use foldback_model::branches::{Branch, BranchDiff};
use foldback_model::issue_views::TaskSections;
use leptos::prelude::*;

pub use page::BranchPage;

use crate::data::{Change, Records, Shows};
use crate::lazy::on_demand;
use crate::store::use_store;
use section::BranchSection;

/// The task page holds only this. The rest is fetched for a task that has a branch.
#[component]
pub fn TaskBranches(sections: Signal<TaskSections>) -> impl IntoView {
    let store = use_store();
    let id = sections.read_untracked().detail.issue.id;
    let is_shown = Memo::new(move |_| sections.read().has_branch && store.hydrated());
    move || is_shown.get().then(|| branch_section(id))
}

on_demand!(in code, fn branch_section(id: IssueId) {
    view! { <BranchSection id /> }
});

impl Shows for Branch {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
        records.company_id = Some(self.company_id);
        if let Some(task) = &self.task {
            records.watch(task.id);
            records.name(&None, task.assignee_agent_id);
        }
    }
}

impl Shows for BranchDiff {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
    }
}

/// Its repository decides whether it can be pushed.
fn affects(change: &Change, branch: &Branch) -> bool {
    let is_own = change
        .activity()
        .is_some_and(|activity| activity.entity_id == branch.id.to_string());
    is_own
        || matches!(
            change.action(),
            Some(Action::RepositorySaved | Action::RepositoryRemoved)
        )
}
