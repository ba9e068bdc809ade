//! What the task list and the board ask for, and what they are told.

mod filter;
mod rows;

pub use filter::*;
pub use rows::*;
