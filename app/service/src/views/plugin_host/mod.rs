//! What a plugin may call. Each method runs an ordinary operation as a caller who holds no reason, so none of them
//! decides what is private.

mod reads;
mod subtree;
mod webhooks;
mod writes;

pub use reads::*;
pub use subtree::*;
pub use webhooks::*;
pub use writes::*;
