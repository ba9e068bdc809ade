//! A folder per noun. Each page is a `load` that calls server functions, and a view of what it returns.

mod agents;
mod approvals;
mod company;
mod entry;
mod integrations;
mod issues;
mod overview;
mod projects;
mod runs;

pub use agents::{AgentListPage, AgentPage, NewAgentPage};
pub use approvals::{ApprovalListPage, ApprovalPage};
pub use company::{AccessReviewPage, AccountPage, AuditPage, MembersPage, SettingsPage};
pub use entry::{
    CliLoginPage, InvitePage, NewCompanyPage, NotFoundPage, PasswordPage, SetUpPage, SignInPage,
};
pub use integrations::IntegrationsPage;
pub use issues::{
    BreakGlass, DocumentPage, IssueAccessPage, IssueListPage, IssuePage, NewIssuePage,
};
pub use overview::{ActivityPage, DashboardPage, InboxPage, SearchPage};
pub use projects::{ProjectListPage, ProjectPage};
pub use runs::{CostsPage, RunListPage, RunPage};
