mod approvals;
mod break_glass;
mod detail;
mod document;
mod documents;
mod list;
mod new;
mod properties;
mod relations;
mod sharing;
mod thread;

pub use break_glass::BreakGlass;
pub use detail::IssuePage;
pub use document::DocumentPage;
pub use list::IssueListPage;
pub use new::NewIssuePage;
