//! Tells open sockets what has changed. A notice holds ids; each reader's frames are read through the predicate.

mod inbox;
mod runs;
mod subscription;

pub use subscription::{Subscription, subscribe};
