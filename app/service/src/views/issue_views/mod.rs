//! Replies that gather a task and its surroundings from several domains.

mod assignments;
mod context;
mod detail;
mod outline;
mod page;
mod preview;

pub use assignments::list_own_assignments;
pub use context::get_heartbeat_context;
pub use detail::get_issue;
pub use outline::list_outline;
pub use page::get_issue_page;
pub use preview::render_markdown;
