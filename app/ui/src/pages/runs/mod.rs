//! The list of runs, a run's page, and what runs cost.

mod budget_dialog;
mod cost_lists;
mod costs;
mod engine;
mod facts;
mod feed;
mod files;
mod following;
mod list;
mod log;
mod page;
mod reply;
mod steps;
mod stops;
mod workspace;

pub use costs::CostsPage;
pub use list::RunListPage;
pub use page::RunPage;
