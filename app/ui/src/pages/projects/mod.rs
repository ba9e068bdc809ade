//! The list of projects, and a project's page.

mod create;
mod detail;
mod edit;
mod list;
mod properties;
mod repository;
mod repository_form;

use foldback_model::overview::ProjectProgress;

pub use detail::ProjectPage;
pub use list::{ProjectListPage, project_row, share_done};

use crate::data::Change;

shows!(ProjectProgress: project);

fn changes_progress(change: &Change) -> bool {
    change.changes_counts_by(&["status", "projectId"])
}
