//! What the runs in a workspace have committed.

mod branch;
mod diff;

pub use branch::*;
pub use diff::*;
