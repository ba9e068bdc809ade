//! One git command, with none of the host's settings, and with limits on its time and its output.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fmt, thread};

use foldback_model::{ApiError, ErrorCode};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tokio::io::AsyncReadExt;
use tokio::process::{Child, ChildStderr, Command};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

const TIME_LIMIT: Duration = Duration::from_secs(120);
const MAX_OUTPUT_BYTES: usize = 1 << 20;
const MAX_STDERR_BYTES: u64 = 16 << 10;
/// How long a stopped git has to remove its lock files.
const GRACE: Duration = Duration::from_secs(2);
const NOWHERE: &str = "/dev/null";

const VARIABLES: [(&str, &str); 9] = [
    // Without a home, curl would find the account's own, and use its `.netrc`.
    ("HOME", NOWHERE),
    // Failures are told apart by their words.
    ("LC_ALL", "C"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_CONFIG_GLOBAL", NOWHERE),
    ("GIT_ATTR_NOSYSTEM", "1"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "file"),
];

const SETTINGS: [(&str, &str); 7] = [
    ("core.hooksPath", NOWHERE),
    ("core.fsmonitor", "false"),
    ("gc.auto", "0"),
    ("maintenance.auto", "false"),
    ("fetch.recurseSubmodules", "no"),
    ("push.recurseSubmodules", "no"),
    ("transfer.fsckObjects", "true"),
];

pub type GitResult<T> = Result<T, GitError>;

#[derive(Debug)]
pub enum GitError {
    /// Git is not installed, or is too old.
    Missing,
    TimedOut,
    Failed {
        /// None if a signal ended it.
        code: Option<i32>,
        stderr: String,
    },
    Io(io::Error),
}

pub struct Output {
    pub stdout: Vec<u8>,
    /// Whether git was stopped because it had more to say than [`Git::max_output`].
    pub is_cut: bool,
}

#[must_use]
pub struct Git {
    command: Command,
    setting_count: usize,
    time_limit: Duration,
    max_output: usize,
}

impl Git {
    /// On a bare repository that Foldback made.
    pub fn at(git_dir: &Path) -> Self {
        let mut command = Command::new("git");
        command.env_clear().envs(VARIABLES).env("GIT_DIR", git_dir);
        command.stdin(Stdio::null());
        if let Some(path) = env::var_os("PATH") {
            command.env("PATH", path);
        }
        let mut git = Self {
            command,
            setting_count: 0,
            time_limit: TIME_LIMIT,
            max_output: MAX_OUTPUT_BYTES,
        };
        for (key, value) in SETTINGS {
            git = git.config(key, value);
        }
        git
    }

    /// On no repository, not even one around the working folder.
    pub fn anywhere() -> Self {
        Self::at(Path::new(NOWHERE))
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    /// A later value wins. It travels in the environment, because every account can read a command line.
    pub fn config(mut self, key: &str, value: impl AsRef<OsStr>) -> Self {
        let number = self.setting_count;
        self.setting_count += 1;
        self.command
            .env(format!("GIT_CONFIG_KEY_{number}"), key)
            .env(format!("GIT_CONFIG_VALUE_{number}"), value)
            .env("GIT_CONFIG_COUNT", self.setting_count.to_string());
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Its standard input, which is otherwise empty.
    pub fn input(mut self, file: File) -> Self {
        self.command.stdin(file);
        self
    }

    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time_limit = limit;
        self
    }

    pub fn max_output(mut self, bytes: usize) -> Self {
        self.max_output = bytes;
        self
    }

    /// Dropping the future stops git, and all that it started.
    pub async fn run(mut self) -> GitResult<Output> {
        self.command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        let mut group = match self.command.spawn() {
            Ok(child) => Group(child),
            Err(error) if error.kind() == ErrorKind::NotFound => return Err(GitError::Missing),
            Err(error) => return Err(error.into()),
        };
        let finishing = Box::pin(finish(&mut group.0, self.max_output));
        let finished = timeout(self.time_limit, finishing).await;
        finished.unwrap_or(Err(GitError::TimedOut))
    }

    /// All that it printed, trimmed.
    pub async fn text(self) -> GitResult<String> {
        let output = self.run().await?;
        if output.is_cut {
            return Err(io::Error::other("it printed too much").into());
        }
        Ok(String::from_utf8_lossy(&output.stdout).trim().into())
    }
}

async fn finish(child: &mut Child, max_output: usize) -> GitResult<Output> {
    let (Some(pipe), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(io::Error::other("it has no pipes").into());
    };
    let stderr = AbortOnDropHandle::new(tokio::spawn(read_start(stderr)));
    let mut stdout = Vec::new();
    let mut limited = pipe.take((max_output as u64).saturating_add(1));
    limited.read_to_end(&mut stdout).await?;
    let is_cut = stdout.len() > max_output;
    stdout.truncate(max_output);
    if !is_cut {
        let status = child.wait().await?;
        if !status.success() {
            return Err(GitError::Failed {
                code: status.code(),
                stderr: stderr.await.unwrap_or_default(),
            });
        }
    }
    Ok(Output { stdout, is_cut })
}

/// Drains the rest, so that git never waits to write.
async fn read_start(stderr: ChildStderr) -> String {
    let mut start = Vec::new();
    let mut limited = stderr.take(MAX_STDERR_BYTES);
    let _ = limited.read_to_end(&mut start).await;
    let _ = tokio::io::copy(limited.get_mut(), &mut tokio::io::sink()).await;
    String::from_utf8_lossy(&start).replace('\0', "")
}

/// A git that leads a process group. Dropping it ends the group, unless git has finished.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        let Some(id) = self.0.id() else {
            return;
        };
        let group = Pid::from_raw(id.cast_signed());
        let _ = killpg(group, Signal::SIGTERM);
        let _ = thread::Builder::new().spawn(move || {
            thread::sleep(GRACE);
            let _ = killpg(group, Signal::SIGKILL);
        });
    }
}

impl fmt::Display for GitError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => formatter.write_str(
                "Git 2.37 or later is not installed on the server (Debian: apt install git)",
            ),
            Self::TimedOut => formatter.write_str("Git took too long, and was stopped"),
            Self::Failed { stderr, .. } => write!(formatter, "Git failed: {}", stderr.trim()),
            Self::Io(error) => write!(formatter, "Git could not be run: {error}"),
        }
    }
}

impl std::error::Error for GitError {}

impl From<io::Error> for GitError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<GitError> for ApiError {
    fn from(error: GitError) -> Self {
        match error {
            GitError::Missing | GitError::TimedOut => {
                ErrorCode::Unavailable.because(error.to_string())
            }
            GitError::Failed { .. } | GitError::Io(_) => Self::internal(error),
        }
    }
}

#[cfg(test)]
mod tests {
    use nix::sys::stat::Mode;

    use super::*;

    fn shell(script: &str) -> Git {
        let git = Git::anywhere().config("alias.script", format!("!{script}"));
        git.arg("script")
    }

    #[tokio::test]
    async fn endless_output_is_cut() {
        let output = shell("yes").max_output(10).run().await.unwrap();
        assert_eq!(output.stdout, b"y\ny\ny\ny\ny\n");
        assert!(output.is_cut);
    }

    #[tokio::test]
    async fn the_environment_is_not_inherited() {
        assert!(env::vars_os().count() > 1);
        let printed = shell("env").text().await.unwrap();
        for (name, value) in env::vars() {
            let is_set_anew = ["PATH", "PWD", "SHLVL", "_", "LC_ALL"].contains(&name.as_str());
            let line = format!("{name}={value}");
            let is_inherited = printed.lines().any(|printed| printed == line);
            assert!(
                is_set_anew || name.starts_with("GIT_") || !is_inherited,
                "{name}"
            );
        }
    }

    #[tokio::test]
    async fn dropping_a_command_ends_what_it_started() {
        let folder = tempfile::tempdir().unwrap();
        let fifo = folder.path().join("held");
        nix::unistd::mkfifo(&fifo, Mode::S_IRWXU).unwrap();
        let script = format!("trap '' TERM; sleep 600 > '{}'", fifo.display());
        let running = tokio::spawn(shell(&script).run());
        let mut held = tokio::fs::File::open(&fifo).await.unwrap();

        running.abort();

        // The pipe ends when its last writer does.
        let mut rest = Vec::new();
        let ended = timeout(Duration::from_secs(60), held.read_to_end(&mut rest)).await;
        assert!(ended.is_ok());
    }
}
