//! Messages to Slack and to webhooks: where they go, and what became of them.

mod deliveries;
mod receivers;

pub use deliveries::*;
pub use receivers::*;
