//! Where a local agent runs: in a sandbox, or on the host.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::anyhow;
use tempfile::TempDir;
use tokio::process::Command;

use crate::sandbox::{self, Contents, Sandbox};

pub struct Launcher {
    /// The `foldback` binary, which supervises each agent.
    pub supervisor: PathBuf,
    /// None with `--no-sandbox`.
    pub sandbox: Option<Sandbox>,
}

/// The paths are those that the agent sees.
pub(crate) struct Place {
    pub workspace: Option<PathBuf>,
    pub home: PathBuf,
    pub tmp: PathBuf,
    pub engines: Option<PathBuf>,
    /// The `foldback` binary.
    pub supervisor: PathBuf,
    pub door: Option<PathBuf>,
    /// On the host, the folder for `tmp`, and for a home that is not kept. A sandbox's own vanish with it.
    pub scratch: Option<TempDir>,
}

impl Launcher {
    /// Fails, with the cure, if local agents cannot be kept in their sandbox.
    pub async fn probe(&self) -> anyhow::Result<()> {
        let Some(sandbox) = &self.sandbox else {
            return Ok(());
        };
        let probed = async {
            sandbox.probe(&self.supervisor).await?;
            sandbox.probe_database().await
        };
        probed.await.map_err(|problem| {
            anyhow!(
                "Local agents cannot run, because {problem}, and restart the server. \
                 Or serve with --no-sandbox, which lets them read all data."
            )
        })
    }

    /// Also returns the command that starts the supervisor there.
    pub(crate) fn place(&self, contents: &Contents<'_>) -> anyhow::Result<(Command, Place)> {
        let Some(sandbox) = &self.sandbox else {
            return Ok((Command::new(&self.supervisor), self.on_the_host(contents)?));
        };
        let (command, workspace) = sandbox.command(&self.supervisor, contents)?;
        let place = Place {
            workspace,
            home: sandbox::HOME.into(),
            tmp: sandbox::TMP.into(),
            engines: contents.engines.map(|_| sandbox::ENGINES.into()),
            supervisor: sandbox::SUPERVISOR.into(),
            door: contents.door.map(|_| sandbox::DOOR.into()),
            scratch: None,
        };
        Ok((command, place))
    }

    fn on_the_host(&self, contents: &Contents<'_>) -> anyhow::Result<Place> {
        let scratch = tempfile::Builder::new()
            .prefix("foldback-run-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        Ok(Place {
            workspace: contents.workspace.map(Into::into),
            home: contents.home.unwrap_or(scratch.path()).into(),
            tmp: scratch.path().into(),
            engines: contents.engines.map(Into::into),
            supervisor: self.supervisor.clone(),
            door: None,
            scratch: Some(scratch),
        })
    }
}
