//! The engines: other makers' agent programs, which Foldback installs at pinned versions and knows how to start.

mod command;
mod install;
mod layout;
mod start;

pub use command::{EngineCommand, summary};
pub use layout::folder;
pub use start::{Gateway, Setup, Start, provider_variables, start};
