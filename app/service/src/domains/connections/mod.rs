//! Model connections: their addresses, keys and prices.
//!
//! Whoever chooses a connection's address or key can read what its agents send. So neither changes in place. An agent
//! comes to use another only by a revision of its configuration, which the people who trust it have to confirm.

mod address;
mod create;
mod list_prices;
mod opening;
mod prices;
mod read;
mod replace;
mod update;

pub use create::create_model_connection;
pub use opening::Connection;
pub use read::list_model_connections;
pub use replace::replace_model_connection;
pub use update::{delete_model_connection, update_model_connection};

pub(crate) use opening::open;
