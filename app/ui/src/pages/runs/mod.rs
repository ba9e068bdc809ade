//! The list of runs, a run's page, and what runs cost.

mod budget_dialog;
mod costs;
mod list;
mod log;
mod page;
mod stops;
mod workspace;

pub use costs::CostsPage;
pub use list::RunListPage;
pub use page::RunPage;
