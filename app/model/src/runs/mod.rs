//! Runs of agents, and the records that they leave.

mod records;
mod run;
mod wake;

pub use records::*;
pub use run::*;
pub use wake::*;
