//! Model connections: where a company's agents reach a model, with which key, and at what prices.

mod connection;
mod key;
mod prices;

pub use connection::*;
pub use key::*;
pub use prices::*;
