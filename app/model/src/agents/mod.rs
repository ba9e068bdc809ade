//! Agents: their configuration and its history, their keys, and who trusts them.

mod adapters;
mod agent;
mod edits;
mod engines;
mod keys;
mod revisions;
mod trust;

pub use adapters::*;
pub use agent::*;
pub use edits::*;
pub use engines::*;
pub use keys::*;
pub use revisions::*;
pub use trust::*;
