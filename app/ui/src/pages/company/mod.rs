mod account;
mod audit;
mod identities;
mod members;
mod settings;

pub use account::AccountPage;
pub use audit::AuditPage;
pub use members::MembersPage;
pub use settings::SettingsPage;
