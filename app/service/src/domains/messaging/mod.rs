//! Messages to Slack and to webhooks.
//!
//! A *receiver* is one Slack workspace or one webhook. A message goes to one of its *channels*, or to a person who
//! has linked an *identity* with it. Messages wait in the [`outbox`] until the server sends them.

pub(crate) mod channels;
mod credentials;
mod identities;
pub mod outbox;
pub(crate) mod receivers;
mod subscriber;

pub use channels::{add_channel, delete_channel, put_channel, send_digest};
pub use identities::{confirm_identity, link_identity, unlink_identity};
pub use outbox::deliveries::{list_deliveries, list_publications, retry_delivery};
pub use outbox::publish::publish;
pub use receivers::{create_receiver, delete_receiver, list_receivers, update_receiver};
pub(crate) use subscriber::on_events;
