//! Task templates that a schedule, a webhook or a person fires.

mod firings;
mod routine;
mod triggers;

pub use firings::*;
pub use routine::*;
pub use triggers::*;
