//! Requests that wait for the board, and their links to tasks.

mod approval;
mod links;
mod payloads;

pub use approval::*;
pub use links::*;
pub use payloads::*;
