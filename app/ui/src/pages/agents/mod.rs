mod config_form;
mod detail;
mod history;
mod keys;
mod list;
mod new;
mod standing;
mod trust;

pub use config_form::{changed_fields, config_fields};
pub use detail::AgentPage;
pub use list::AgentListPage;
pub use new::NewAgentPage;
pub use trust::pending_change;
