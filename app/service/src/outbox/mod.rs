//! Messages that are to be sent. A row holds ids; its text is read for its audience at each attempt.

mod compose;
mod publish;
mod queue;

pub use compose::Message;
pub use publish::{list_deliveries, list_publications, publish, retry_delivery};
pub use queue::{Attempt, Outcome, claim, prune, queue_digests};
