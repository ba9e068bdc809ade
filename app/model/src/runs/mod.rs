//! Runs of agents, and the records that they leave.

mod records;
mod run;
mod steps;
mod timeline;
mod wake;
mod workspace_files;

pub use records::*;
pub use run::*;
pub use steps::*;
pub use timeline::*;
pub use wake::*;
pub use workspace_files::*;
