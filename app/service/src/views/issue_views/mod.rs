//! Replies that gather a task and its surroundings from several domains.

mod assignments;
mod changes;
mod context;
mod detail;
mod outline;
mod page;
mod preview;
mod thread;

pub use assignments::list_own_assignments;
pub(crate) use changes::changes_in;
pub use context::get_heartbeat_context;
pub use detail::get_issue;
pub use outline::list_outline;
pub use page::{get_task_page, get_task_sections};
pub use preview::render_markdown;
pub use thread::get_thread;
