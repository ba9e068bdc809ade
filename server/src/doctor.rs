//! `foldback doctor`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::ensure;
use foldback_service::maintenance::{Finding, examine, is_empty};
use foldback_service::{Service, Settings};
use nix::sys::statvfs::statvfs;

use crate::database::Storage;
use crate::postgres::Purpose;
use crate::runner::Launcher;
use crate::sandbox::SandboxFlags;
use crate::secret_key::KeySource;
use crate::{assets, engines};

const MIN_FREE_MIB: u64 = 256;

#[derive(clap::Args)]
pub struct Doctor {
    #[command(flatten)]
    secrets: KeySource,
    #[command(flatten)]
    sandbox: SandboxFlags,
}

impl Doctor {
    pub async fn run(self, storage: &Storage) -> anyhow::Result<()> {
        storage.require_installed()?;
        let mut faults = 0;
        let mut report = |Finding { subject, outcome }| {
            let (verdict, text) = match outcome {
                Ok(state) => ("ok", state),
                Err(problem) => {
                    faults += 1;
                    ("FAIL", problem.to_string())
                }
            };
            // A reader that has gone, as `head` does, must not keep us from stopping PostgreSQL.
            let _ = writeln!(std::io::stdout(), "{verdict:6}{subject}: {text}");
        };
        report(Finding {
            subject: "Site",
            outcome: site(),
        });
        report(Finding {
            subject: "Data folder",
            outcome: data_folder(storage),
        });
        let outcome = sandbox(&self.sandbox, storage).await;
        report(Finding {
            subject: "Sandbox",
            outcome,
        });
        report(Finding {
            subject: "Engines",
            outcome: engines::summary(&engines::folder(storage.data_dir()?)),
        });
        report(Finding {
            subject: "Git",
            outcome: Ok(git().await),
        });

        let mut settings = Settings::default();
        settings.secret_key = self.secrets.existing_key(storage)?;
        settings.files = storage.files()?;
        let database = storage.open_as_it_is(Purpose::Command, settings).await?;
        let examined = examine_data(&database.service, report).await;
        let closed = database.close().await;
        examined.and(closed)?;
        ensure!(faults == 0, "{faults} of the checks failed");
        Ok(())
    }
}

async fn examine_data(service: &Service, report: impl FnMut(Finding)) -> anyhow::Result<()> {
    let has_no_data = is_empty(service).await?;
    ensure!(!has_no_data, "this database is empty; run foldback migrate");
    examine(service, report).await;
    Ok(())
}

fn site() -> anyhow::Result<String> {
    ensure!(
        assets::has_site(),
        "this binary was built without it; build with scripts/start or scripts/package"
    );
    Ok("built".into())
}

async fn sandbox(flags: &SandboxFlags, storage: &Storage) -> anyhow::Result<String> {
    let launcher = Launcher {
        supervisor: std::env::current_exe()?,
        sandbox: flags.sandbox(storage)?,
    };
    if launcher.sandbox.is_none() {
        return Ok("switched off by --no-sandbox, so local agents can read all data".into());
    }
    launcher.probe().await?;
    Ok("bubblewrap starts one".into())
}

/// Only projects with a repository need it, so its absence is no fault.
async fn git() -> String {
    match foldback_service::git::version().await {
        Ok(version) => format!("version {version}"),
        Err(problem) => format!("projects cannot use a repository. {problem}"),
    }
}

fn data_folder(storage: &Storage) -> anyhow::Result<String> {
    let folder = storage.data_dir()?;
    if is_open_to_others(folder) {
        for name in [
            "secret.key",
            "files",
            "workspaces",
            "homes",
            "mirrors",
            "branches",
            "postgres",
        ] {
            let path = folder.join(name);
            ensure!(
                !is_open_to_others(&path),
                "other users can open {}; run chmod go= on the folder",
                path.display()
            );
        }
    }
    let disk = statvfs(folder)?;
    let free = (disk.blocks_available() * disk.fragment_size()) >> 20;
    ensure!(free >= MIN_FREE_MIB, "only {free} MiB are free");
    Ok(format!("closed to other users, with {free} MiB free"))
}

fn is_open_to_others(path: &Path) -> bool {
    path.metadata()
        .is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
}
