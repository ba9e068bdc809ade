//! Accounts, and the ways to sign in.

mod board_keys;
mod cli_login;
mod sessions;

pub use board_keys::*;
pub use cli_login::*;
pub use sessions::*;
