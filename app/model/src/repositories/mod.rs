//! A project's Git repository, and pushing a branch to it.

mod push;
mod repository;

pub use push::*;
pub use repository::*;
