//! `foldback doctor`.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use anyhow::ensure;
use foldback_service::Settings;
use foldback_service::maintenance::{Finding, examine, is_empty};
use nix::sys::statvfs::statvfs;

use crate::assets;
use crate::database::Storage;
use crate::postgres::Purpose;
use crate::runner::Launcher;
use crate::sandbox::SandboxFlags;
use crate::secret_key::KeySource;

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
            faults += usize::from(outcome.is_err());
            let (verdict, text) = outcome.map_or_else(
                |problem| ("FAIL", problem.to_string()),
                |state| ("ok", state),
            );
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
        report(Finding {
            subject: "Sandbox",
            outcome: sandbox(&self.sandbox, storage).await,
        });
        let mut settings = Settings::default();
        (settings.secret_key, settings.files) =
            (self.secrets.existing_key(storage)?, storage.files()?);
        let database = storage.open_as_it_is(Purpose::Command, settings).await?;
        let examined = async {
            ensure!(
                !is_empty(&database.service).await?,
                "this database is empty; run foldback migrate"
            );
            examine(&database.service, report).await;
            Ok(())
        };
        examined.await.and(database.close().await)?;
        ensure!(faults == 0, "{faults} of the checks failed");
        Ok(())
    }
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

fn data_folder(storage: &Storage) -> anyhow::Result<String> {
    let folder = storage.data_dir()?;
    let is_open = |name| {
        folder
            .join(name)
            .metadata()
            .is_ok_and(|file| file.permissions().mode() & 0o077 != 0)
    };
    if let Some(name) = ["secret.key", "files", "workspaces", "postgres"]
        .into_iter()
        .find(|name| is_open(".") && is_open(name))
    {
        anyhow::bail!(
            "other users can open {}; run chmod go= on the folder",
            folder.join(name).display()
        );
    }
    let disk = statvfs(folder)?;
    let free = (disk.blocks_available() * disk.fragment_size()) >> 20;
    ensure!(free >= MIN_FREE_MIB, "only {free} MiB are free");
    Ok(format!("closed to other users, with {free} MiB free"))
}
