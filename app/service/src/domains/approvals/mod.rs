//! Requests that wait for the board, and their links to tasks. Hiring is here too, because a hire may be one.

mod budget_requests;
mod comments;
mod decide;
mod hiring;
mod links;
mod page;
mod payloads;
mod read;
mod request;
mod revisions;
mod search;
mod status;
mod subscriber;

pub use comments::{add_approval_comment, list_approval_comments};
pub use decide::{approve, reject, request_revision, resubmit_approval, withdraw_approval};
pub use hiring::{create_agent, get_agent_options, hire_agent, submit_hire};
pub use links::{link_approval, list_approval_issues, list_issue_approvals, unlink_approval};
pub use page::get_approval_page;
pub use read::{get_approval, list_approvals};
pub use request::create_approval;
pub use revisions::list_approval_revisions;
pub use search::search_approvals;

pub(crate) use budget_requests::{
    insert_budget_request, require_right_to_decide, restate_budget_request,
};
pub(crate) use read::of_hire;
pub(crate) use status::{store_status, write_status};
pub(crate) use subscriber::on_events;
