mod account;
mod audit;
mod identities;
mod members;
mod orphans;
mod review;
mod settings;

pub use account::AccountPage;
pub use audit::AuditPage;
pub use members::MembersPage;
pub use review::AccessReviewPage;
pub use settings::SettingsPage;
