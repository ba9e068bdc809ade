//! What the task list and the board ask for, and what they are told.

mod display;
mod filter;
mod rows;

pub use display::*;
pub use filter::*;
pub use rows::*;
