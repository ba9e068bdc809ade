//! Tasks, their threads, documents, relations and their sharing.

mod assignment;
mod blockers;
mod break_glass;
mod comments;
mod create;
mod delete;
mod documents;
mod get;
mod list;
mod placement;
mod relations;
mod search;
mod sharing;
mod texts;
mod update;

pub use comments::{add_comment, delete_comment, list_comments};
pub use create::create_issue;
pub use delete::delete_issue;
pub use documents::{
    delete_document, get_document, list_document_revisions, list_documents, put_document, restore_document_revision,
};
pub use get::get_issue;
pub use list::{count_issues, list_issues};
pub use sharing::{get_privacy_constraints, get_sharing, list_access_grants, revoke_access_grant, share_issue};
pub use update::update_issue;
