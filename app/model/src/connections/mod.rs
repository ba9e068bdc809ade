//! Model connections: where a company's agents reach a model, with which key, and at what prices.

mod connection;
mod key;

pub use connection::*;
pub use key::*;
