//! What an agent's configuration may start. Whoever can edit an agent could otherwise run code beside the database.

mod acp;
mod http;
mod masking;
mod process;
mod resolve;
mod settings;

pub use acp::{AcpLaunch, AcpProgram};
pub use http::HttpLaunch;
pub(super) use masking::{log_secrets, masked, masked_json, secrets_of};
pub use process::{CommandLine, Conditions, ProcessLaunch};
pub use resolve::Launch;
pub(crate) use resolve::resolve;
