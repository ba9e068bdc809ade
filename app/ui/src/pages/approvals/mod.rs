//! The list of approvals, and an approval's page.

mod asked;
mod decision;
mod history;
mod list;
mod page;
mod revise;
mod seen;
mod thread;

pub use list::ApprovalListPage;
pub use page::ApprovalPage;
