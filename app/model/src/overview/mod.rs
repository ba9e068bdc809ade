//! Views across a company's work.

mod activity;
mod attention;
mod dashboard;
mod directory;
mod progress;
mod shell;
mod totals;

pub use activity::*;
pub use attention::*;
pub use dashboard::*;
pub use directory::*;
pub use progress::*;
pub use shell::*;
pub use totals::*;
