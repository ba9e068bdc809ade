//! Replies that gather a task and its surroundings.

mod context;
mod page;

pub use context::*;
pub use page::*;
