//! Agents: the org chart, hiring, and each agent's page.

mod badge;
mod form;
mod hire;
mod list;
mod page;
mod rollback;
mod saving;
mod trial;
mod trust;
mod words;

pub use badge::AgentBadge;
pub use form::{AgentFields, AgentForm, ConnectionDialog};
pub use hire::NewAgentPage;
pub use list::AgentListPage;
pub use page::AgentPage;
pub use saving::confirm_dropped_secrets;
pub use trust::ChangedAgent;
pub use words::with_plain_way;
