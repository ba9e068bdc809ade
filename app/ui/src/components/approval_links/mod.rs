//! The links between tasks and approvals, as seen from either end.

mod card;
mod chain;
mod linking;
mod marks;
mod request;
mod sections;

pub use marks::{ApprovalBadge, ApprovalMark};
pub use request::{RequestDialog, RequestFields, RequestForm};
pub use sections::{ApprovalTasks, LinkDialog, TaskApprovals};
