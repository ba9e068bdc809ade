mod approvals;
mod detail;
mod list;
mod new;
mod properties;
mod sharing;
mod thread;

pub use detail::IssuePage;
pub use list::IssueListPage;
pub use new::NewIssuePage;
