//! The process that stands between the server and a local agent.
//!
//! It is this same binary, and in a sandbox it is process 1. Its standard input is a socket to the server, which
//! sends one [`Invocation`] as a line of JSON, and later may send an empty line to ask for SIGTERM. It answers with one
//! [`Exit`]. When the socket closes, it kills all that the agent started.
//!
//! The kernel closes the socket however the server ends. Bubblewrap's `--die-with-parent` would not do, because it
//! follows the thread that started it, and Tokio retires threads. The socket also keeps the agent's variables away
//! from bubblewrap, which runs outside the sandbox: on its command line others could read them, and in its environment
//! `LD_PRELOAD` would take it over.

mod handle;
mod inside;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub use handle::Supervisor;
pub use inside::supervise;
use serde::{Deserialize, Serialize};

/// The argument that makes this binary a supervisor.
pub const ARGUMENT: &str = "supervise-agent";

#[derive(Serialize, Deserialize)]
pub struct Invocation {
    pub program: String,
    pub arguments: Vec<String>,
    pub variables: BTreeMap<String, String>,
    pub folder: PathBuf,
    /// For the agent's standard input.
    pub prompt: String,
    /// A folder to remove afterwards.
    pub scratch: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(String),
    NoFolder,
    NotStarted(String),
}
