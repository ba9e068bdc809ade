//! The operation table, a file per subject.

mod accounts;
mod agents;
mod approvals;
mod chat;
mod companies;
mod costs;
mod documents;
mod issues;
mod oversight;
mod overview;
mod plugins;
mod projects;
mod runs;
mod task_records;

pub use accounts::*;
pub use agents::*;
pub use approvals::*;
pub use chat::*;
pub use companies::*;
pub use costs::*;
pub use documents::*;
pub use issues::*;
pub use oversight::*;
pub use overview::*;
pub use plugins::*;
pub use projects::*;
pub use runs::*;
pub use task_records::*;

#[cfg(feature = "ssr")]
pub(crate) fn all() -> Vec<crate::http::Operation> {
    let subjects = [
        accounts::rows,
        companies::rows,
        projects::rows,
        issues::rows,
        documents::rows,
        task_records::rows,
        oversight::rows,
        overview::rows,
        agents::rows,
        approvals::rows,
        runs::rows,
        costs::rows,
        plugins::rows,
        chat::rows,
    ];
    subjects.iter().flat_map(|subject| subject()).collect()
}
