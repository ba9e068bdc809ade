//! The operator's choices about the sandbox.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;

use super::Sandbox;
use crate::database::Storage;

#[derive(clap::Args)]
pub struct SandboxFlags {
    /// A folder or file that local agents can read in their sandbox; repeatable, or with colons in between
    #[arg(long, env = "FOLDBACK_AGENT_MOUNT", value_delimiter = ':')]
    #[arg(value_name = "PATH")]
    agent_mount: Vec<PathBuf>,
    /// Run local agents without a sandbox; whoever can give one a task may then read all data
    #[arg(long, env = "FOLDBACK_NO_SANDBOX", value_parser = BoolishValueParser::new())]
    no_sandbox: bool,
}

impl SandboxFlags {
    /// None with `--no-sandbox`.
    pub fn sandbox(&self, storage: &Storage) -> anyhow::Result<Option<Sandbox>> {
        if self.no_sandbox {
            return Ok(None);
        }
        let database = storage.external_options()?;
        Sandbox::new(storage.data_dir()?, database, &self.agent_mount).map(Some)
    }
}
