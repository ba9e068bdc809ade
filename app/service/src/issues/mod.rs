//! Tasks, their threads and their sharing.

mod assignment;
mod comments;
mod create;
mod delete;
mod get;
mod list;
mod placement;
mod search;
mod sharing;
mod update;

pub use comments::{add_comment, delete_comment, list_comments};
pub use create::create_issue;
pub use delete::delete_issue;
pub use get::get_issue;
pub use list::{count_issues, list_issues};
pub use sharing::{get_privacy_constraints, get_sharing, list_access_grants, revoke_access_grant, share_issue};
pub use update::update_issue;
