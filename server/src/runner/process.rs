//! The `process` adapter.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use foldback_model::{LogStream, RunStatus};
use foldback_service::runs::queue::Claimed;
use foldback_service::runs::{Ending, ProcessLaunch};
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::time::{sleep, timeout};

use super::output::{Pipe, Sink};
use super::{Halt, failed, halted, timed_out};

/// A process that left the group may hold the pipes open for ever.
const DRAIN: Duration = Duration::from_secs(2);
const GRACE_AT_SHUTDOWN: Duration = Duration::from_secs(3);

pub(super) async fn run(
    run: &Claimed,
    launch: &ProcessLaunch,
    api_url: &str,
    sink: &Sink,
    halt: Halt,
) -> Ending {
    let supervised = async {
        let scratch = tempfile::Builder::new()
            .prefix("foldback-run-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        let folder = launch
            .folder
            .as_deref()
            .or(run.workspace.as_deref())
            .unwrap_or(scratch.path());
        let mut child = command(run, launch, api_url, scratch.path())
            .current_dir(folder)
            .spawn()?;
        let group = Group::of(&child, scratch.path())?;
        let invocation =
            json!({ "adapterType": "process", "command": launch.program, "cwd": folder });
        let _ = run
            .note(
                "adapter.invoke",
                &format!("Started {}", launch.program),
                invocation,
            )
            .await;

        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let prompt = async {
            if let Some(mut stdin) = stdin {
                // A program that does not read its prompt closes the pipe.
                let _ = stdin.write_all(run.briefing.prompt.as_bytes()).await;
            }
        };
        let pipes = async {
            tokio::join!(
                prompt,
                pump(stdout, LogStream::Stdout, sink),
                pump(stderr, LogStream::Stderr, sink)
            )
        };
        let ended = wait(child, group, launch, halt);
        tokio::pin!(pipes, ended);
        let ending = tokio::select! {
            _ = &mut pipes => ended.await,
            ending = &mut ended => {
                let _ = timeout(DRAIN, pipes).await;
                ending
            }
        };
        tokio::task::spawn_blocking(move || drop(scratch));
        ending
    };
    supervised.await.unwrap_or_else(|error: io::Error| {
        failed(format!("Cannot run {}: {error}", launch.program))
    })
}

fn command(run: &Claimed, launch: &ProcessLaunch, api_url: &str, scratch: &Path) -> Command {
    let mut command = Command::new(&launch.program);
    command
        .args(&launch.arguments)
        .env_clear()
        .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
        .env("HOME", scratch);
    // Ours come last, so that no setting can replace them.
    command
        .envs(
            launch
                .variables
                .iter()
                .filter(|(name, _)| !name.starts_with("PAPERCLIP_")),
        )
        .envs(&run.briefing.variables);
    command.envs(
        [
            "PAPERCLIP_RUN_SCRATCH_DIR",
            "PAPERCLIP_SCRATCH_DIR",
            "TMPDIR",
        ]
        .map(|name| (name, scratch)),
    );
    command.envs(
        ["PAPERCLIP_API_KEY", "PAPERCLIP_RUNTIME_TOOLS_TOKEN"].map(|name| (name, &run.token)),
    );
    command.env("PAPERCLIP_API_URL", api_url).env(
        "PAPERCLIP_RUNTIME_TOOLS_MCP_URL",
        format!("{api_url}/api/mcp"),
    );
    command
        .process_group(0)
        .kill_on_drop(true)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// Everything that the run has started. Dropping it kills them all.
struct Group {
    id: Pid,
    /// Kills them and removes their scratch folder when its input closes, as it does if this server is killed.
    _watchdog: Child,
}

impl Group {
    fn of(leader: &Child, scratch: &Path) -> io::Result<Self> {
        let id = Pid::from_raw(leader.id().ok_or(io::ErrorKind::NotFound)?.cast_signed());
        let mut watchdog = Command::new("/bin/sh");
        watchdog
            .args([
                "-c",
                r#"read -r _; kill -s KILL -- "-$0"; rm -rf -- "$1""#,
                &id.to_string(),
            ])
            .arg(scratch)
            .env_clear()
            .process_group(0)
            .kill_on_drop(true);
        Ok(Self {
            id,
            _watchdog: watchdog
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()?,
        })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = killpg(self.id, Signal::SIGKILL);
    }
}

async fn wait(
    mut child: Child,
    group: Group,
    launch: &ProcessLaunch,
    halt: Halt,
) -> io::Result<Ending> {
    let limit = launch.timeout.unwrap_or(Duration::MAX);
    let ending = tokio::select! {
        exit = child.wait() => return exit.map(verdict),
        ending = halted(halt) => ending,
        () = sleep(limit) => timed_out(limit),
    };
    let _ = killpg(group.id, Signal::SIGTERM);
    let grace = if ending.status == RunStatus::Interrupted {
        launch.grace.min(GRACE_AT_SHUTDOWN)
    } else {
        launch.grace
    };
    let _ = timeout(grace, child.wait()).await;
    Ok(ending)
}

fn verdict(exit: ExitStatus) -> Ending {
    let signal = exit.signal().map(|number| {
        Signal::try_from(number).map_or(number.to_string(), |signal| signal.to_string())
    });
    let mut ending = match (exit.code(), &signal) {
        (Some(0), _) => Ending::success(),
        (Some(code), _) => failed(format!("The process exited with code {code}")),
        (None, signal) => failed(format!(
            "The process was killed by {}",
            signal.as_deref().unwrap_or("a signal")
        )),
    };
    (ending.exit_code, ending.signal) = (exit.code(), signal);
    ending
}

async fn pump(source: Option<impl AsyncRead + Unpin>, stream: LogStream, sink: &Sink) {
    let (Some(mut source), mut pipe, mut buffer) =
        (source, Pipe::new(stream, sink), vec![0; 64 << 10])
    else {
        return;
    };
    while let Ok(length @ 1..) = source.read(&mut buffer).await {
        pipe.write(&buffer[..length]).await;
    }
}
