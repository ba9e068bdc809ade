//! Finds PostgreSQL's programs, and the account to run them as.

use std::env;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, bail, ensure};
use nix::unistd::{Uid, User};

const OLDEST_VERSION: u32 = 15;
/// Where Debian, Red Hat and Homebrew install it.
const PACKAGE_ROOTS: [&str; 4] = [
    "/usr/lib/postgresql",
    "/usr",
    "/opt/homebrew/opt",
    "/usr/local/opt",
];

/// PostgreSQL refuses to run as root, so root runs it as someone else.
#[derive(Clone, Copy)]
pub struct Account {
    pub uid: u32,
    pub gid: u32,
}

impl Account {
    /// None when we can run it ourselves. A folder stays with its owner, whose own server may need it next.
    pub fn for_folder(folder: &Metadata) -> anyhow::Result<Option<Self>> {
        if !Uid::effective().is_root() {
            return Ok(None);
        }
        if folder.uid() != 0 {
            return Ok(Some(Self {
                uid: folder.uid(),
                gid: folder.gid(),
            }));
        }
        let user = ["postgres", "nobody"]
            .iter()
            .find_map(|name| User::from_name(name).ok().flatten());
        let user = user.context(
            "PostgreSQL cannot run as root, and there is no user named postgres or nobody",
        )?;
        Ok(Some(Self {
            uid: user.uid.as_raw(),
            gid: user.gid.as_raw(),
        }))
    }
}

pub struct Programs {
    folder: PathBuf,
    account: Option<Account>,
}

impl Programs {
    /// The first installation that the account can run, and that has this major version if one is needed.
    pub fn find(account: Option<Account>, needed: Option<u32>) -> anyhow::Result<Self> {
        let fits = |version| match needed {
            Some(needed) => version == needed,
            None => version >= OLDEST_VERSION,
        };
        for folder in folders(&["postgres"]) {
            let programs = Self { folder, account };
            if programs.major_version("initdb").is_some_and(fits) {
                return Ok(programs);
            }
        }
        let wanted = match needed {
            Some(version) => format!("{version}, which wrote this data"),
            None => format!("{OLDEST_VERSION} or later"),
        };
        bail!(
            "cannot find PostgreSQL {wanted}; install it, put its programs on PATH, or set DATABASE_URL"
        )
    }

    /// The folders that hold all of these client programs, in a version that can talk to this server. The oldest
    /// comes first, because what it writes suits the most servers.
    pub fn clients(names: &[&str], server_version: u32) -> anyhow::Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for folder in folders(names) {
            let programs = Self {
                folder,
                account: None,
            };
            if let Some(version) = programs.major_version(names[0])
                && version >= server_version
            {
                found.push((version, programs.folder));
            }
        }
        ensure!(
            !found.is_empty(),
            "cannot find {} of PostgreSQL {server_version} or later; install its client programs, or put them on PATH",
            names.join(" and ")
        );
        found.sort_by_key(|(version, _)| *version);
        Ok(found.into_iter().map(|(_, folder)| folder).collect())
    }

    /// With none of our environment, so that no locale or `PG*` variable matters.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.folder.join(program));
        command.env_clear().env("LC_ALL", "C").current_dir("/");
        if let Some(account) = self.account {
            command.uid(account.uid).gid(account.gid);
        }
        command
    }

    fn major_version(&self, program: &str) -> Option<u32> {
        let output = self.command(program).arg("--version").output().ok()?;
        // It prints, for example, "initdb (PostgreSQL) 17.2".
        let text = String::from_utf8(output.stdout).ok()?;
        let version = text.split_whitespace().nth(2)?;
        let major = version.split(|c: char| !c.is_ascii_digit()).next()?;
        major.parse().ok()
    }
}

fn folders(programs: &[&str]) -> Vec<PathBuf> {
    let beside_us = env::current_exe()
        .ok()
        .and_then(|path| Some(path.parent()?.join("postgres/bin")));
    let mut folders: Vec<_> = beside_us.into_iter().collect();
    folders.extend(crate::tools::installed_by_scripts());
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
    for root in PACKAGE_ROOTS {
        folders.extend(packaged_folders(Path::new(root)));
    }
    folders.retain(|folder| folder.is_absolute());
    folders.retain(|folder| programs.iter().all(|name| folder.join(name).is_file()));
    folders
}

/// The `bin` folder of each PostgreSQL under `root`, newest first.
fn packaged_folders(root: &Path) -> Vec<PathBuf> {
    let Ok(entries) = root.read_dir() else {
        return Vec::new();
    };
    let mut versions = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        let name = path.to_string_lossy();
        if name.contains("postgresql") || name.contains("pgsql") {
            versions.push(path);
        }
    }
    versions.sort();
    versions.iter().rev().map(|path| path.join("bin")).collect()
}
