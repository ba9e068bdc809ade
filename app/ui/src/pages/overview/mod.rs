//! The pages that look across all work: the dashboard, search and the activity feed.

mod activity;
mod dashboard;
mod search;
mod search_result;

pub use activity::ActivityPage;
pub use dashboard::DashboardPage;
pub use search::{SearchPage, focus_search_field};
