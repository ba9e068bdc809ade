mod activity;
mod cards;
mod dashboard;
mod inbox;
mod search;

pub use activity::ActivityPage;
pub use dashboard::DashboardPage;
pub use inbox::InboxPage;
pub use search::SearchPage;
