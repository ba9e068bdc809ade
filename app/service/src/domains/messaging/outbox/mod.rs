//! Messages that are to be sent. A row holds only ids. Its text is read at each attempt, as its audience, so a message
//! never says what the audience can no longer read.

mod compose;
pub(super) mod deliveries;
pub(super) mod publish;
mod queue;

pub use compose::Message;
pub use queue::{Attempt, Outcome, claim, prune, queue_digests};
