//! Where a local agent runs: in a sandbox, or on the host.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use foldback_service::runs::ProcessLaunch;
use tempfile::TempDir;
use tokio::process::Command;

use crate::sandbox::{self, Sandbox};

pub struct Launcher {
    /// The `foldback` binary, which supervises each agent.
    pub supervisor: PathBuf,
    /// None with `--no-sandbox`.
    pub sandbox: Option<Sandbox>,
}

/// The paths are those that the agent sees.
pub(super) struct Place {
    /// Starts the supervisor.
    pub command: Command,
    pub workspace: Option<PathBuf>,
    pub home: PathBuf,
    pub tmp: PathBuf,
    /// On the host, the folder that is both of those. A sandbox's own vanish with it.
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

    pub(super) fn place(
        &self,
        launch: &ProcessLaunch,
        workspace: Option<&Path>,
    ) -> anyhow::Result<Place> {
        if let Some(sandbox) = &self.sandbox {
            let (command, workspace) = sandbox.command(&self.supervisor, launch, workspace)?;
            return Ok(Place {
                command,
                workspace,
                home: sandbox::HOME.into(),
                tmp: sandbox::TMP.into(),
                scratch: None,
            });
        }
        let scratch = tempfile::Builder::new()
            .prefix("foldback-run-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        Ok(Place {
            command: Command::new(&self.supervisor),
            workspace: workspace.map(Into::into),
            home: scratch.path().into(),
            tmp: scratch.path().into(),
            scratch: Some(scratch),
        })
    }
}
