//! Who can read private work, why, and what a change would do to that.

mod inspection;
mod preview;
mod review;

pub use inspection::*;
pub use preview::*;
pub use review::*;
