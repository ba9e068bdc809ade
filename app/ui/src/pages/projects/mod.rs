//! The list of projects, and a project's page.

mod create;
mod detail;
mod edit;
mod list;
mod properties;
mod repository;
mod repository_form;

use foldback_model::Action;
use foldback_model::overview::ProjectProgress;

pub use detail::ProjectPage;
pub use list::ProjectListPage;

use crate::data::Change;

shows!(ProjectProgress: project);

/// A change does not say which project its task is in, so any task that is new, gone or moved on may count.
fn changes_progress(change: &Change) -> bool {
    match change.action() {
        Some(Action::IssueUpdated) => change.names_field(&["status", "projectId"]),
        _ => change.changes_task_row() || matches!(change, Change::Lost(_)),
    }
}
