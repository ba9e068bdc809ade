//! Where messages go. Sending them is the job of [`crate::outbox`].

pub(crate) mod channels;
pub(crate) mod identities;
pub(crate) mod receivers;

pub use channels::{delete_channel, put_channel, send_digest};
pub use identities::{confirm_identity, link_identity, unlink_identity};
pub use receivers::{create_receiver, delete_receiver, list_receivers, update_receiver};
