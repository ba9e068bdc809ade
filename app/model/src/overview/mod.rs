//! Views across a company's work.

mod activity;
mod attention;
mod directory;
mod totals;

pub use activity::*;
pub use attention::*;
pub use directory::*;
pub use totals::*;
