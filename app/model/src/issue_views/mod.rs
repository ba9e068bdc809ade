//! Replies that gather a task and its surroundings.

mod context;
mod page;
mod thread;

pub use context::*;
pub use page::*;
pub use thread::*;
