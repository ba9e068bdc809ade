//! The process that stands between the server and a local agent.
//!
//! It is this same binary, and in a sandbox it is process 1. Its standard input is a socket to the server, which
//! sends one [`Invocation`] as a line of JSON, and then a line for each [`Order`]. It answers with one
//! [`Exit`]. When the socket closes, it kills all that the agent started.
//!
//! The kernel closes the socket however the server ends. Bubblewrap's `--die-with-parent` would not do, because it
//! follows the thread that started it, and Tokio retires threads. The socket also keeps the agent's variables away
//! from bubblewrap, which runs outside the sandbox: on its command line others could read them, and in its environment
//! `LD_PRELOAD` would take it over.

mod handle;
mod inside;
mod mcp_relay;
mod relay;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use handle::Supervisor;
pub use inside::supervise;
pub use mcp_relay::{MCP_ARGUMENT, MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE, relay_mcp};
pub use relay::RELAY_PORT;
use serde::{Deserialize, Serialize};

/// The argument that makes this binary a supervisor.
pub const ARGUMENT: &str = "supervise-agent";

#[derive(Serialize, Deserialize)]
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// To write first. The supervisor does it, because in a sandbox a link that an earlier run left leads nowhere else.
    pub files: BTreeMap<PathBuf, String>,
    /// The socket of the run's door, to relay to.
    pub door: Option<PathBuf>,
    /// A folder to remove afterwards.
    pub scratch: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// For the agent's standard input.
    Input(String),
    CloseInput,
    /// Sends SIGTERM to the agent's process group.
    Terminate,
}

#[derive(Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(String),
    NoFolder,
    /// One of the files could not be written.
    BadHome(String),
    NotStarted(String),
}
