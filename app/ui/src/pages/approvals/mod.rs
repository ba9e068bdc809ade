mod decision;
mod detail;
mod list;
mod request;
mod revisions;

pub use detail::ApprovalPage;
pub use list::ApprovalListPage;
pub use request::request_form;
