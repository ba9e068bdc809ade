//! What the operator lets agents start and reach.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use foldback_model::Choice;
use foldback_model::agents::Engine;

/// The operator's limits.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LaunchPolicy {
    /// The folder that `foldback engine install` fills. It is read each time, so a new engine needs no restart.
    pub engines: PathBuf,
    /// What `adapterConfig.command` may name: a program and its arguments.
    pub commands: BTreeMap<String, Vec<String>>,
    /// The variables that may reach a process, each with the server's own value if it has one.
    pub variables: BTreeMap<String, Option<String>>,
    /// The loopback, link-local and private origins that HTTP may reach.
    pub origins: BTreeSet<String>,
    /// The hosts that a contained run on a private task may reach.
    pub private_work_hosts: BTreeSet<String>,
    /// Lifts the limits on commands and variables.
    pub trusted: bool,
    pub sandbox: SandboxState,
}

impl LaunchPolicy {
    /// An engine's folder gets its name only once the installation is complete.
    pub fn has_engine(&self, engine: Engine) -> bool {
        self.engines.join(engine.as_str()).is_dir()
    }

    pub fn installed_engines(&self) -> Vec<Engine> {
        let engines = Engine::ALL.iter().copied();
        engines.filter(|engine| self.has_engine(*engine)).collect()
    }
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
