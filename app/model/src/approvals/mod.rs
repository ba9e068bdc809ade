//! Requests that wait for the board, and their links to tasks.

mod approval;
mod links;
mod page;
mod payloads;

pub use approval::*;
pub use links::*;
pub use page::*;
pub use payloads::*;
