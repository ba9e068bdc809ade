//! The `process` adapter.

use std::collections::BTreeMap;
use std::time::Duration;

use foldback_model::agents::AdapterType;
use foldback_model::runs::{LogStream, RunEventKind, RunStatus};
use foldback_service::runs::queue::Claimed;
use foldback_service::runs::{Ending, ProcessLaunch};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::time::{sleep, timeout};

use super::RunnerSettings;
use super::endings::{failed, timed_out};
use super::launcher::Place;
use super::lease::Halt;
use super::output::Sink;
use crate::supervisor::{Exit, Invocation, Supervisor};

/// Without a sandbox, a process that could not be killed may hold the pipes open for ever.
const DRAIN: Duration = Duration::from_secs(2);
const GRACE_AT_SHUTDOWN: Duration = Duration::from_secs(3);

pub(super) async fn run(
    run: &Claimed,
    launch: &ProcessLaunch,
    settings: &RunnerSettings,
    sink: &Sink,
    halt: &Halt,
) -> Ending {
    supervise(run, launch, settings, sink, halt)
        .await
        .unwrap_or_else(|error| failed(format!("Cannot run {}: {error}", launch.program)))
}

async fn supervise(
    run: &Claimed,
    launch: &ProcessLaunch,
    settings: &RunnerSettings,
    sink: &Sink,
    halt: &Halt,
) -> anyhow::Result<Ending> {
    let sandboxed = settings.launcher.sandbox.is_some();
    let place = settings.launcher.place(launch, run.workspace.as_deref())?;
    let folder = launch.folder.as_ref().or(place.workspace.as_ref());
    let invocation = Invocation {
        program: launch.program.clone(),
        arguments: launch.arguments.clone(),
        variables: variables(run, launch, &settings.local_url, &place),
        folder: folder.unwrap_or(&place.home).clone(),
        prompt: run.briefing.prompt.clone(),
        scratch: place.scratch.as_ref().map(|folder| folder.path().into()),
    };
    let mut supervisor = Supervisor::start(place.command, &invocation).await?;
    let message = format!("Started {}", launch.program);
    let details = json!({
        "adapterType": AdapterType::Process,
        "command": launch.program,
        "cwd": invocation.folder,
        "sandboxed": sandboxed,
    });
    let _ = run
        .note(RunEventKind::AdapterInvoked, &message, details)
        .await;

    let (stdout, stderr) = supervisor.take_output();
    let pipes = async {
        tokio::join!(
            pump(stdout, LogStream::Stdout, sink),
            pump(stderr, LogStream::Stderr, sink)
        )
    };
    let ended = async {
        let exit = wait(&mut supervisor, launch, halt).await;
        supervisor.close().await;
        match exit {
            Ok(exit) => ending_of(exit, &invocation, sandboxed),
            Err(ending) => ending,
        }
    };
    tokio::pin!(pipes, ended);
    let ending = tokio::select! {
        _ = &mut pipes => ended.await,
        ending = &mut ended => {
            let _ = timeout(DRAIN, pipes).await;
            ending
        }
    };
    tokio::task::spawn_blocking(move || drop(place.scratch));
    Ok(ending)
}

fn variables(
    run: &Claimed,
    launch: &ProcessLaunch,
    api_url: &str,
    place: &Place,
) -> BTreeMap<String, String> {
    let mut variables = BTreeMap::new();
    let mut set = |name: &str, value: &str| variables.insert(name.into(), value.into());
    if let Ok(path) = std::env::var("PATH") {
        set("PATH", &path);
    }
    set("HOME", &place.home.to_string_lossy());
    for (name, value) in &launch.variables {
        if !name.starts_with("PAPERCLIP_") {
            set(name, value);
        }
    }
    // Ours come last, so that no setting can replace them.
    for (name, value) in &run.briefing.variables {
        set(name, value);
    }
    let tmp = place.tmp.to_string_lossy();
    set("TMPDIR", &tmp);
    set("PAPERCLIP_SCRATCH_DIR", &tmp);
    set("PAPERCLIP_RUN_SCRATCH_DIR", &tmp);
    set("PAPERCLIP_API_KEY", &run.token);
    set("PAPERCLIP_RUNTIME_TOOLS_TOKEN", &run.token);
    set("PAPERCLIP_API_URL", api_url);
    set(
        "PAPERCLIP_RUNTIME_TOOLS_MCP_URL",
        &format!("{api_url}/api/mcp"),
    );
    variables
}

/// How the agent ended by itself, or else why it was stopped.
async fn wait(
    supervisor: &mut Supervisor,
    launch: &ProcessLaunch,
    halt: &Halt,
) -> Result<Option<Exit>, Ending> {
    let limit = launch.timeout.unwrap_or(Duration::MAX);
    let ending = tokio::select! {
        exit = supervisor.exit() => return Ok(exit),
        ending = halt.ordered() => ending,
        () = sleep(limit) => timed_out(limit),
    };
    supervisor.terminate().await;
    let grace = if ending.status == RunStatus::Interrupted {
        launch.grace.min(GRACE_AT_SHUTDOWN)
    } else {
        launch.grace
    };
    let _ = timeout(grace, supervisor.exit()).await;
    Err(ending)
}

fn ending_of(exit: Option<Exit>, invocation: &Invocation, sandboxed: bool) -> Ending {
    let hint = if sandboxed {
        ". If the sandbox does not show what it needs, the operator adds that with --agent-mount"
    } else {
        ""
    };
    match exit {
        Some(Exit::Code(code)) => {
            let mut ending = match code {
                0 => Ending::success(),
                _ => failed(format!("The process exited with code {code}")),
            };
            ending.exit_code = Some(code);
            ending
        }
        Some(Exit::Signal(signal)) => {
            let mut ending = failed(format!("The process was killed by {signal}"));
            ending.signal = Some(signal);
            ending
        }
        Some(Exit::NoFolder) => failed(format!(
            "Cannot run {}: there is no folder {}{hint}",
            invocation.program,
            invocation.folder.display()
        )),
        Some(Exit::NotStarted(why)) => {
            failed(format!("Cannot run {}: {why}{hint}", invocation.program))
        }
        None if sandboxed => failed("The sandbox failed or was killed; the log may say why"),
        None => failed("The process that supervised it was killed"),
    }
}

async fn pump(source: Option<impl AsyncRead + Unpin>, stream: LogStream, sink: &Sink) {
    let Some(mut source) = source else { return };
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = source.read(&mut buffer).await {
        sink.write(stream, &buffer[..length]).await;
    }
}
