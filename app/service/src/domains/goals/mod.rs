//! What the company's projects and tasks are for.
//!
//! Every member can read every goal, so nothing here may depend on which hidden work serves one. Each write takes the
//! company's exclusive lock, so that two moves cannot close a cycle, and nothing comes to name a goal as it is deleted.

mod editing;
mod placement;
mod reading;

pub use editing::{create_goal, delete_goal, update_goal};
pub(crate) use reading::{entries, find, open, require_all};
pub use reading::{get_goal, list_goals};

const NOUN: &str = "Goal";
