//! Holds on a task and everything under it. They show and touch only the tasks that the caller can read.

mod apply;
mod preview;
mod read;
mod subscriber;

pub use apply::{create_tree_hold, release_tree_hold};
pub use preview::preview_tree_control;
pub(crate) use read::state;
pub use read::{get_tree_hold, get_tree_state, list_tree_holds};
pub(crate) use subscriber::on_events;
