//! Branches: what the runs in a checkout have committed, its diff, and pushing it.
//!
//! Git never opens a checkout here. The server's `checkout` module brings its commits into a store, which is a bare
//! repository of Foldback's own, and all that follows starts from there.

mod hunks;
mod listing;
mod push;
mod push_queue;
mod push_sending;
mod reading;
mod review;
mod saving;

pub use push::push_branch;
pub use push_sending::{DuePush, claim_push, send_push};
pub(crate) use reading::has_branch;
pub use reading::{get_branch, get_branch_diff, list_issue_branches};
pub use saving::{BASE_REF, Collected, LastPush, last_push, save_branch};
