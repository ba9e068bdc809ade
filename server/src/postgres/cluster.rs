//! Creates, starts and stops the cluster in `<data folder>/postgres`.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use nix::fcntl::{FcntlArg, FdFlag, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tokio::process::{Child, Command};

use super::log;
use super::programs::{Account, Programs};

const POLL: Duration = Duration::from_millis(20);
const STOP_TIMEOUT: Duration = Duration::from_secs(60);
const PID_FILE: &str = "data/postmaster.pid";
const PID_LINE: usize = 0;
const STATUS_LINE: usize = 7;

pub struct Cluster {
    folder: PathBuf,
    /// Keeps the folder open for [`Self::path_through`].
    handle: File,
    account: Option<Account>,
}

impl Cluster {
    pub fn at(data_dir: &Path) -> anyhow::Result<Self> {
        let folder = std::path::absolute(data_dir)?.join("postgres");
        crate::files::make_private_folder(&folder)?;
        fs::set_permissions(&folder, fs::Permissions::from_mode(0o700))?;
        Ok(Self {
            handle: File::open(&folder)?,
            account: Account::for_folder(&folder.metadata()?)?,
            folder,
        })
    }

    pub fn connect_options(&self) -> PgConnectOptions {
        let options = PgConnectOptions::new_without_pgpass()
            .socket(self.path_through(&self.handle))
            .port(5432);
        // Overrules a PGOPTIONS that is meant for another database.
        let options = options.options([("search_path", "public")]);
        options
            .username("foldback")
            .database("postgres")
            .ssl_mode(PgSslMode::Disable)
    }

    /// For a child process, whose `/proc/self` is not ours.
    pub fn url(&self) -> anyhow::Result<url::Url> {
        let socket = self
            .path_through(&self.handle)
            .to_string_lossy()
            .replace("/proc/self/", &format!("/proc/{}/", std::process::id()));
        Ok(url::Url::parse_with_params(
            "postgres:///postgres?user=foldback&port=5432&sslmode=disable",
            [("host", socket)],
        )?)
    }

    /// A short path to the folder that needs no right to its ancestors. The real one may be too long for a
    /// socket, or lie under a home that is closed to PostgreSQL's account.
    fn path_through(&self, handle: &File) -> PathBuf {
        if cfg!(target_os = "linux") {
            format!("/proc/self/fd/{}", handle.as_raw_fd()).into()
        } else {
            self.folder.clone()
        }
    }

    /// Returns once it accepts connections. What a killed server left running is stopped first.
    pub async fn start(&self) -> anyhow::Result<Child> {
        // Every PostgreSQL process inherits this locked handle, so the lock is free only when all have ended.
        let handle = self.stop().await?;
        fcntl(&handle, FcntlArg::F_SETFD(FdFlag::empty()))?;
        let reachable = self.path_through(&handle);
        self.hand_over(&self.folder)?;
        let programs = Programs::find(self.account, self.data_version())?;
        if !self.folder.join("data").exists() {
            self.create(&programs, &reachable).await?;
        }
        fs::set_permissions(self.folder.join("data"), fs::Permissions::from_mode(0o700))?;
        // Their process ids may belong to other programs by now, which PostgreSQL would take for itself.
        for stale in [PID_FILE, ".s.PGSQL.5432.lock"] {
            let _ = fs::remove_file(self.folder.join(stale));
        }
        let mut log = log::open(&self.folder)?;
        let log_start = log.metadata()?.len();
        let command = Self::server_command(&programs, &reachable, &log)?;
        let mut process = Command::from(command)
            .spawn()
            .context("cannot start PostgreSQL")?;
        while !self.is_ready() {
            if process.try_wait()?.is_some() {
                let mut complaint = Vec::new();
                log.seek(SeekFrom::Start(log_start))?;
                log.read_to_end(&mut complaint)?;
                bail!(
                    "PostgreSQL did not start:\n{}",
                    String::from_utf8_lossy(&complaint).trim_end()
                );
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(process)
    }

    fn server_command(
        programs: &Programs,
        reachable: &Path,
        log: &File,
    ) -> std::io::Result<std::process::Command> {
        let mut command = programs.command("postgres");
        command
            .arg("-D")
            .arg(reachable.join("data"))
            .arg("-k")
            .arg(reachable);
        // Terse errors, because their details quote rows.
        command.args([
            "-c",
            "listen_addresses=",
            "-c",
            "log_error_verbosity=terse",
            "-c",
            "log_checkpoints=off",
        ]);
        // In a group of its own, so that Ctrl-C reaches us first and requests can drain.
        command
            .process_group(0)
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log.try_clone()?);
        Ok(command)
    }

    /// The major version that wrote the data. None before the first start.
    fn data_version(&self) -> Option<u32> {
        let text = fs::read_to_string(self.folder.join("data/PG_VERSION")).ok()?;
        text.trim().parse().ok()
    }

    /// It must not run beside [`Self::start`], which reads the log.
    pub fn rotate_log(&self) {
        let rotated = tokio::task::block_in_place(|| log::rotate_if_full(&self.folder));
        if let Err(error) = rotated {
            tracing::warn!("cannot rotate PostgreSQL's log: {error}");
        }
    }

    /// Under another name until it is whole, so that an interrupted first start leaves nothing half made.
    async fn create(&self, programs: &Programs, reachable: &Path) -> anyhow::Result<()> {
        let _ = fs::remove_dir_all(self.folder.join("data.new"));
        let mut command = programs.command("initdb");
        command
            .args([
                "--encoding=UTF8",
                "--locale=C",
                "--auth=trust",
                "--username=foldback",
            ])
            .arg(reachable.join("data.new"));
        let output = Command::from(command)
            .output()
            .await
            .context("cannot run initdb")?;
        if !output.status.success() {
            bail!(
                "initdb failed:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            );
        }
        Ok(fs::rename(
            self.folder.join("data.new"),
            self.folder.join("data"),
        )?)
    }

    /// Gives the files to PostgreSQL's account, as a folder that was copied or made by another user needs.
    fn hand_over(&self, path: &Path) -> anyhow::Result<()> {
        let Some(account) = self.account else {
            return Ok(());
        };
        let metadata = path.symlink_metadata()?;
        if metadata.uid() == account.uid || metadata.is_symlink() {
            return Ok(());
        }
        if metadata.is_dir() {
            path.read_dir()?
                .try_for_each(|entry| self.hand_over(&entry?.path()))?;
        }
        Ok(chown(path, Some(account.uid), Some(account.gid))?)
    }

    /// Shuts PostgreSQL down cleanly if it runs, and returns the folder, locked.
    pub async fn stop(&self) -> anyhow::Result<File> {
        let handle = File::open(&self.folder)?;
        let deadline = Instant::now() + STOP_TIMEOUT;
        let mut signalled = false;
        while handle.try_lock().is_err() {
            if !signalled && let Some(pid) = self.postmaster_pid() {
                signalled = true;
                // It may be gone already, with its workers about to follow.
                let _ = kill(pid, Signal::SIGINT);
            }
            if Instant::now() > deadline {
                bail!("the PostgreSQL in {} does not stop", self.folder.display());
            }
            tokio::time::sleep(POLL).await;
        }
        Ok(handle)
    }

    fn is_ready(&self) -> bool {
        self.pid_file_line(STATUS_LINE).as_deref() == Some("ready")
    }

    fn postmaster_pid(&self) -> Option<Pid> {
        let pid = self.pid_file_line(PID_LINE)?.parse().ok()?;
        // Signalling a smaller number would reach init, or a whole group of processes.
        if pid > 1 {
            Some(Pid::from_raw(pid))
        } else {
            None
        }
    }

    fn pid_file_line(&self, index: usize) -> Option<String> {
        let text = fs::read_to_string(self.folder.join(PID_FILE)).ok()?;
        let line = text.lines().nth(index)?;
        Some(line.trim().into())
    }
}
