//! What the operator lets agents start and reach.

use std::collections::{BTreeMap, BTreeSet};

/// The operator's limits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaunchPolicy {
    /// What `adapterConfig.command` may name: a program and its arguments.
    pub commands: BTreeMap<String, Vec<String>>,
    /// The variables that may reach a process, each with the server's own value if it has one.
    pub variables: BTreeMap<String, Option<String>>,
    /// The loopback, link-local and private origins that HTTP may reach.
    pub origins: BTreeSet<String>,
    /// Lifts the limits on commands and variables.
    pub trusted: bool,
    pub sandbox: SandboxState,
}

/// What the server found of the sandbox when it started.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum SandboxState {
    #[default]
    On,
    /// By the operator's choice.
    Off,
    /// No local agent may start. It holds the cause and the cure.
    Broken(String),
}
