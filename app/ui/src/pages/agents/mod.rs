mod detail;
mod keys;
mod list;

pub use detail::AgentPage;
pub use list::AgentListPage;
