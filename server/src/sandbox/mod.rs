//! The bubblewrap sandbox of local agents. It has the host's files only as a [`View`] shows them, and the host's
//! network only if its run is not contained.

mod database;
mod flags;
mod program;
mod view;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
pub use flags::SandboxFlags;
use foldback_service::runs::CommandLine;
use nix::unistd::Uid;
use sqlx::postgres::PgConnectOptions;
use tokio::process::Command;
use view::View;

use crate::tools;

pub const HOME: &str = "/home/agent";
pub const TMP: &str = "/tmp";
const WORKSPACE: &str = "/workspace";
/// For a host that keeps a program or a mount under [`WORKSPACE`].
const OTHER_WORKSPACE: &str = "/run/foldback/workspace";
pub const SUPERVISOR: &str = "/run/foldback/supervisor";
pub const ENGINES: &str = "/run/foldback/engines";
pub const DOOR: &str = "/run/foldback/door";

const NOBODY: &str = "65534";
const PROBE_TIMEOUT: Duration = Duration::from_secs(30);
const INSTALL: &str = "Install bubblewrap (Debian: apt install bubblewrap)";
const ALLOW: &str =
    "Allow the server's account to create user namespaces, as docs/sandbox.md describes";

/// Programs, libraries, certificates, and what looking up a host or a user takes. Not every system has them all.
const SYSTEM: [&str; 30] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/ca-certificates",
    "/etc/crypto-policies",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/hosts",
    "/etc/nsswitch.conf",
    "/etc/protocols",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/group",
    "/etc/passwd",
    "/etc/localtime",
    "/etc/mime.types",
    "/etc/os-release",
];

/// What one run's sandbox has besides the system. The paths are the host's.
#[derive(Default)]
pub struct Contents<'a> {
    pub command: Option<&'a CommandLine>,
    pub engines: Option<&'a Path>,
    pub workspace: Option<&'a Path>,
    /// Without one, the home starts empty and vanishes with the run.
    pub home: Option<&'a Path>,
    /// With one, the sandbox has no other network.
    pub door: Option<&'a Path>,
    /// Whether it has no network even without a door.
    pub is_offline: bool,
    /// Whether it shows git, wherever that is installed.
    pub has_git: bool,
}

pub struct Sandbox {
    data_dir: PathBuf,
    /// An external database. Foldback's own is in the data folder.
    database: Option<PgConnectOptions>,
    mounts: Vec<PathBuf>,
    hidden: Vec<PathBuf>,
}

impl Sandbox {
    /// Fails if a mount is missing, or is something that no sandbox may show.
    pub fn new(
        data_dir: &Path,
        database: Option<PgConnectOptions>,
        mounts: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let sandbox = Self {
            data_dir: data_dir.canonicalize()?,
            database,
            mounts: mounts.to_vec(),
            hidden: Vec::new(),
        };
        sandbox.view()?;
        Ok(sandbox)
    }

    /// Hides these folders too, even inside one that is shown.
    pub fn hiding(mut self, folders: &[PathBuf]) -> Self {
        self.hidden.extend_from_slice(folders);
        self
    }

    /// Starts an empty sandbox. The error gives the cure.
    pub(crate) async fn probe(&self, supervisor: &Path) -> anyhow::Result<()> {
        let mut command = bubblewrap()?;
        fill(
            &mut command,
            &self.view()?,
            supervisor,
            &Contents::default(),
        );
        command
            .arg("--version")
            .env_clear()
            .stdin(Stdio::null())
            .kill_on_drop(true);
        let output = tokio::time::timeout(PROBE_TIMEOUT, command.output())
            .await
            .map_err(|_| anyhow!("bubblewrap does not answer. {INSTALL}"))?
            .map_err(|error| anyhow!("bubblewrap does not start ({error}). {INSTALL}"))?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "bubblewrap fails here ({}). {ALLOW}",
            complaint.trim()
        );
        Ok(())
    }

    /// Fails if an agent could walk into the database over the network, which the sandbox leaves open.
    pub(crate) async fn probe_database(&self) -> anyhow::Result<()> {
        if let Some(database) = &self.database {
            let is_open = database::is_open_to_anyone(database).await;
            ensure!(
                !is_open,
                "the database accepts TCP connections without a password, so an agent could read it. \
                 Make it ask for one in pg_hba.conf"
            );
        }
        Ok(())
    }

    /// The command that starts a supervisor in a sandbox with these contents, and where the workspace is in there.
    pub(crate) fn command(
        &self,
        supervisor: &Path,
        contents: &Contents<'_>,
    ) -> anyhow::Result<(Command, Option<PathBuf>)> {
        let mut view = self.view()?;
        if let Some(line) = contents.command {
            show_command(&mut view, line)?;
        }
        if contents.has_git {
            program::show(&mut view, "git")?;
        }
        let mut command = bubblewrap()?;
        if contents.door.is_none() && !contents.is_offline {
            command.arg("--share-net");
        }
        fill(&mut command, &view, supervisor, contents);
        let workspace = contents.workspace.map(|_| workspace_place(&view).into());
        Ok((command, workspace))
    }

    /// For the sockets of contained runs. It is in the data folder, so that no run sees another's.
    pub(crate) fn door_folder(&self) -> PathBuf {
        self.data_dir.join("doors")
    }

    /// What every run sees. It is worked out for each, because links such as `/etc/resolv.conf` change.
    fn view(&self) -> anyhow::Result<View> {
        let mut hidden = self.hidden.clone();
        hidden.extend(database::socket_folders(self.database.as_ref()));
        let mut view = View::hiding(&self.data_dir, &hidden)?;
        for path in SYSTEM {
            let _ = view.show(Path::new(path));
        }
        for mount in &self.mounts {
            view.show(&std::path::absolute(mount)?)
                .map_err(|problem| anyhow!("--agent-mount {}: {problem}", mount.display()))?;
        }
        Ok(view)
    }
}

fn show_command(view: &mut View, line: &CommandLine) -> anyhow::Result<()> {
    program::show(view, &line.program)?;
    for argument in &line.operator_arguments {
        let value = argument.split_once('=').map(|(_, value)| value);
        for word in [Some(argument.as_str()), value].into_iter().flatten() {
            // Most words are no path at all.
            let _ = view.show(Path::new(word));
        }
    }
    Ok(())
}

fn workspace_place(view: &View) -> &'static str {
    let is_taken = view.uses(Path::new(WORKSPACE));
    if is_taken { OTHER_WORKSPACE } else { WORKSPACE }
}

/// A sandbox that shares nothing with the host.
fn bubblewrap() -> anyhow::Result<Command> {
    let path = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&path)
        .chain(tools::installed_by_scripts())
        .map(|folder| folder.join("bwrap"))
        .find(|program| tools::is_program(program))
        .with_context(|| format!("bubblewrap is missing. {INSTALL}"))?;
    let mut command = Command::new(program);
    // There is no `--disable-userns`, because some agents build a sandbox of their own inside this one.
    command.args(["--unshare-all", "--unshare-user"]).args([
        "--new-session",
        "--as-pid-1",
        "--cap-drop",
        "ALL",
    ]);
    if Uid::effective().is_root() {
        // A root without capabilities could not build that inner sandbox. The host still sees root.
        command.args(["--uid", NOBODY, "--gid", NOBODY]);
    }
    Ok(command)
}

/// Adds the sandbox's files, and its first process.
fn fill(command: &mut Command, view: &View, supervisor: &Path, contents: &Contents<'_>) {
    command.args(["--proc", "/proc", "--dev", "/dev", "--tmpfs", TMP]);
    match contents.home {
        Some(folder) => command.arg("--bind").arg(folder).arg(HOME),
        None => command.args(["--tmpfs", HOME]),
    };
    command.args(view.arguments());
    let bindings = [
        ("--ro-bind", Some(supervisor), SUPERVISOR),
        ("--ro-bind", contents.engines, ENGINES),
        ("--ro-bind", contents.door, DOOR),
        ("--bind", contents.workspace, workspace_place(view)),
    ];
    for (option, source, place) in bindings {
        if let Some(source) = source {
            command.arg(option).arg(source).arg(place);
        }
    }
    command.args(["--remount-ro", "/", "--chdir", "/", "--", SUPERVISOR]);
}
