//! The pages about access: why someone can read one task, and who can read all the private work that you manage.

mod access;
mod explanation;
mod history;
mod review;
mod review_rows;

pub use access::IssueAccessPage;
pub use review::AccessReviewPage;
