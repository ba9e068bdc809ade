//! The process that an agent may start, within the operator's limits.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use super::settings::{ProcessSettings, seconds};
use crate::kernel::{LaunchPolicy, SandboxState};

const DEFAULT_GRACE: Duration = Duration::from_secs(15);

#[non_exhaustive]
pub struct ProcessLaunch {
    pub command: CommandLine,
    pub folder: Option<PathBuf>,
    pub conditions: Conditions,
}

#[non_exhaustive]
pub struct CommandLine {
    pub program: String,
    pub arguments: Vec<String>,
    /// Those of them that the operator wrote. The sandbox shows the files that they name.
    pub operator_arguments: Vec<String>,
}

/// What any local agent runs with.
#[non_exhaustive]
pub struct Conditions {
    pub variables: BTreeMap<String, String>,
    pub timeout: Option<Duration>,
    /// Between SIGTERM and SIGKILL.
    pub grace: Duration,
}

impl ProcessLaunch {
    /// Adds a warning for each setting that the policy does not allow, as the two below do.
    pub(super) fn new(
        settings: &ProcessSettings,
        policy: &LaunchPolicy,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut folder = None;
        if policy.trusted && settings.names_folder() {
            folder = Some(PathBuf::from(&settings.cwd));
        }
        Ok(Self {
            command: CommandLine::new(settings, policy, warnings)?,
            folder,
            conditions: Conditions::new(settings, policy, warnings)?,
        })
    }
}

impl CommandLine {
    pub(super) fn new(
        settings: &ProcessSettings,
        policy: &LaunchPolicy,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut line = command_line(settings.command.trim(), policy)?.into_iter();
        let program = line.next().unwrap_or_default();
        let operator_arguments = Vec::from_iter(line);
        let mut arguments = operator_arguments.clone();
        if policy.trusted {
            arguments.extend_from_slice(&settings.args);
        } else if settings.names_folder() || !settings.args.is_empty() {
            warnings.push(
                "Its arguments and folder are ignored, because the operator fixes each command line".into(),
            );
        }
        Ok(Self {
            program,
            arguments,
            operator_arguments,
        })
    }
}

impl Conditions {
    pub(super) fn new(
        settings: &ProcessSettings,
        policy: &LaunchPolicy,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        if let SandboxState::Broken(problem) = &policy.sandbox {
            return Err(problem.clone());
        }
        let grace = match settings.grace_sec {
            Some(amount) => seconds(amount).unwrap_or(Duration::ZERO),
            None => DEFAULT_GRACE,
        };
        Ok(Self {
            variables: variables(&settings.env, policy, warnings),
            timeout: seconds(settings.timeout_sec),
            grace,
        })
    }
}

/// The program and arguments that the operator gave this name.
fn command_line(name: &str, policy: &LaunchPolicy) -> Result<Vec<String>, String> {
    if name.is_empty() {
        return Err("This agent has no command".into());
    }
    for (allowed, line) in &policy.commands {
        if allowed.eq_ignore_ascii_case(name) {
            return Ok(line.clone());
        }
    }
    if policy.trusted {
        return Ok(vec![name.into()]);
    }
    let allowed = Vec::from_iter(policy.commands.keys().map(String::as_str)).join(", ");
    let allowed = if allowed.is_empty() { "none" } else { &allowed };
    Err(format!(
        "The command {name} is not one that the operator named with --agent-command (allowed: {allowed})"
    ))
}

/// The server's own values, overridden by those of the agent's that the operator allows.
fn variables(
    requested: &BTreeMap<String, String>,
    policy: &LaunchPolicy,
    warnings: &mut Vec<String>,
) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    for (name, value) in &policy.variables {
        if let Some(value) = value {
            variables.insert(name.clone(), value.clone());
        }
    }
    for (name, value) in requested {
        if policy.trusted || policy.variables.contains_key(name) {
            variables.insert(name.clone(), value.clone());
        } else {
            warnings.push(format!(
                "The variable {name} is not passed on, because the operator did not allow it with --agent-env"
            ));
        }
    }
    variables
}
