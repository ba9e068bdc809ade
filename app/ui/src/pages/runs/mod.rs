//! The list of runs, a run's page, and what runs cost.

mod attempts;
mod budget_dialog;
mod cost_lists;
mod costs;
mod engine;
mod facts;
pub(crate) mod feed;
mod files;
pub(crate) mod following;
mod list;
mod log;
mod page;
mod reply;
pub(crate) mod steps;
mod stops;
mod workspace;

pub use costs::CostsPage;
pub use list::RunListPage;
pub use page::RunPage;
