//! What the operator lets agents start.

use std::env;

use anyhow::ensure;
use clap::builder::BoolishValueParser;
use foldback_service::LaunchPolicy;
use url::Url;

use crate::addresses::parse_origin;

#[derive(clap::Args)]
pub struct RunnerFlags {
    /// A command that an agent may name; repeatable, or one a line in the variable
    #[arg(long, env = "FOLDBACK_AGENT_COMMAND", value_delimiter = '\n', value_parser = parse_command)]
    #[arg(value_name = "NAME=PROGRAM ARGS")]
    agent_command: Vec<(String, Vec<String>)>,
    /// A variable that reaches agents' processes, with the agent's value or else this server's; repeatable
    #[arg(long, env = "FOLDBACK_AGENT_ENV", value_delimiter = ',', value_parser = parse_name, value_name = "NAME")]
    agent_env: Vec<String>,
    /// A loopback or private origin that outbound HTTP may reach; repeatable
    #[arg(long, env = "FOLDBACK_ALLOW_ORIGIN", value_delimiter = ',', value_parser = parse_origin, value_name = "URL")]
    allow_origin: Vec<String>,
    /// A host that contained runs on private tasks may reach, on ports 80 and 443 unless it names one; repeatable
    #[arg(long, env = "FOLDBACK_PRIVATE_WORK_HOST", value_delimiter = ',', value_parser = parse_host)]
    #[arg(value_name = "HOST[:PORT]")]
    private_work_host: Vec<String>,
    /// Let agents name any command, arguments, folder and variables; whoever edits an agent can then run any code in its sandbox
    #[arg(long, env = "FOLDBACK_TRUST_AGENT_COMMANDS", value_parser = BoolishValueParser::new())]
    trust_agent_commands: bool,
    /// The most runs that this server carries out at once; 0 leaves them to other servers
    #[arg(long, env = "FOLDBACK_MAX_RUNS", default_value_t = 8, value_name = "N")]
    pub max_runs: usize,
}

fn parse_command(text: &str) -> anyhow::Result<(String, Vec<String>)> {
    let (name, line) = text.split_once('=').unwrap_or_default();
    ensure!(!name.trim().is_empty(), "expected NAME=PROGRAM ARGS");
    let mut words = shlex::split(line.trim()).unwrap_or_default();
    ensure!(!words.is_empty(), "expected a program, and closed quotes");
    // A run starts in another folder.
    if words[0].contains('/') {
        words[0] = std::path::absolute(&words[0])?.display().to_string();
    }
    Ok((name.trim().into(), words))
}

fn parse_name(text: &str) -> anyhow::Result<String> {
    let name = text.trim();
    ensure!(
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'),
        "expected a variable's name, with no value"
    );
    Ok(name.into())
}

/// Spelt as the proxy spells it. A pasted URL stands for its host.
fn parse_host(text: &str) -> anyhow::Result<String> {
    let text = text.trim();
    let without_scheme = text.split_once("://").map_or(text, |(_, rest)| rest);
    let authority = without_scheme.trim_end_matches('/');
    // A URL of an unknown scheme keeps any port, and only a known one normalises its host.
    let as_typed = Url::parse(&format!("any://{authority}"))?;
    let normal = Url::parse(&format!("https://{authority}"))?;
    let is_bare = normal.path() == "/" && !authority.contains(['@', '?', '#', '*']);
    ensure!(is_bare, "expected one host's name, and perhaps a port");
    let host = normal.host_str().unwrap_or_default();
    Ok(match as_typed.port() {
        Some(port) => format!("{host}:{port}"),
        None => host.into(),
    })
}

impl RunnerFlags {
    pub fn policy(&self) -> LaunchPolicy {
        let mut policy = LaunchPolicy::default();
        policy.commands.extend(self.agent_command.iter().cloned());
        for name in &self.agent_env {
            policy.variables.insert(name.clone(), env::var(name).ok());
        }
        policy.origins.extend(self.allow_origin.iter().cloned());
        policy
            .private_work_hosts
            .extend(self.private_work_host.iter().cloned());
        policy.trusted = self.trust_agent_commands;
        policy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_taken_as_people_type_it() {
        for (typed, expected) in [
            (" PyPI.org ", Some("pypi.org")),
            ("https://pypi.org/", Some("pypi.org")),
            ("git.example.com:22", Some("git.example.com:22")),
            ("example.com:443", Some("example.com:443")),
            ("bücher.example", Some("xn--bcher-kva.example")),
            ("[::1]:8000", Some("[::1]:8000")),
            ("*.example.com", None),
            ("example.com/only/this", None),
            ("", None),
        ] {
            assert_eq!(parse_host(typed).ok().as_deref(), expected, "{typed}");
        }
    }
}
