//! What the `process` and `acp` adapters share: an agent's surroundings, its start and its stop.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use foldback_model::agents::AdapterType;
use foldback_model::runs::{LogStream, Reach, RunEventKind, RunStatus};
use foldback_service::runs::{AcpLaunch, AcpProgram, Claimed, CommandLine, Conditions, Ending};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::Runner;
use super::endings::{cannot_start, failed, timed_out};
use super::launcher::Place;
use super::lease::Halt;
use super::output::Sink;
use crate::door::{Door, MCP_PATH};
use crate::sandbox::Contents;
use crate::supervisor::{
    Exit, Invocation, MCP_TOKEN_VARIABLE, MCP_URL_VARIABLE, Order, Supervisor,
};

/// Without a sandbox, a process that could not be killed may hold the pipes open for ever.
const DRAIN: Duration = Duration::from_secs(2);
const GRACE_AT_SHUTDOWN: Duration = Duration::from_secs(3);
const PROXY_VARIABLES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"];
const LOOPBACK: &str = "127.0.0.1,localhost,::1";
const NETWORK_IS_OPEN: &str =
    "This run's network is not contained, because the server has no sandbox";

pub(super) struct Surroundings {
    pub place: Place,
    /// None for a process that has the host's network, and so calls the server itself.
    pub door: Option<Door>,
    pub api_url: String,
    pub is_sandboxed: bool,
}

/// What is about to be started.
#[derive(Clone, Copy)]
pub(super) enum Agent<'a> {
    Process(&'a CommandLine),
    Acp(&'a AcpLaunch),
}

impl Surroundings {
    /// Also returns the command that starts the supervisor in them.
    pub async fn prepare(
        run: &Arc<Claimed>,
        runner: &Runner,
        agent: Agent<'_>,
    ) -> anyhow::Result<(Command, Self)> {
        let home = run.home.as_ref().map(|home| home.folder.as_path());
        if let Some(folder) = home {
            tokio::fs::create_dir_all(folder).await?;
        }
        let door = open_door(run, runner, agent).await?;
        let mut contents = Contents {
            workspace: run.workspace.as_deref(),
            home,
            has_git: run.working_copy.is_some(),
            door: door.as_ref().and_then(|door| door.socket.as_deref()),
            ..Contents::default()
        };
        match agent {
            Agent::Process(command) => contents.command = Some(command),
            Agent::Acp(launch) => match &launch.program {
                AcpProgram::Command(command) => contents.command = Some(command),
                AcpProgram::Engine(_) => contents.engines = Some(&launch.engines),
            },
        }
        let launcher = &runner.settings.launcher;
        let (command, place) = launcher.place(&contents)?;
        let api_url = door
            .as_ref()
            .map_or(&runner.settings.local_url, |door| &door.url);
        let surroundings = Self {
            place,
            api_url: api_url.clone(),
            door,
            is_sandboxed: launcher.sandbox.is_some(),
        };
        Ok((command, surroundings))
    }

    /// Where the agent starts, unless it names a folder.
    pub fn folder(&self) -> &PathBuf {
        self.place.workspace.as_ref().unwrap_or(&self.place.home)
    }

    pub fn invocation(
        &self,
        run: &Claimed,
        conditions: &Conditions,
        program: &str,
        arguments: &[String],
    ) -> Invocation {
        Invocation {
            program: program.into(),
            arguments: arguments.into(),
            variables: self.variables(run, conditions),
            folder: self.folder().clone(),
            files: BTreeMap::new(),
            door: self.place.door.clone(),
            scratch: self
                .place
                .scratch
                .as_ref()
                .map(|folder| folder.path().into()),
        }
    }

    fn variables(&self, run: &Claimed, conditions: &Conditions) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        let mut set = |name: &str, value: &str| variables.insert(name.into(), value.into());
        if let Ok(path) = std::env::var("PATH") {
            set("PATH", &path);
        }
        set("HOME", &self.place.home.to_string_lossy());
        if let Some(copy) = &run.working_copy {
            // Not in the checkout's settings, which the agents of a tree share.
            set("GIT_AUTHOR_NAME", &copy.author_name);
            set("GIT_AUTHOR_EMAIL", &copy.author_email);
            set("GIT_COMMITTER_NAME", &copy.author_name);
            set("GIT_COMMITTER_EMAIL", &copy.author_email);
            set("PAPERCLIP_WORKSPACE_BRANCH", &copy.branch);
        }
        for (name, value) in &conditions.variables {
            if !name.starts_with("PAPERCLIP_") {
                set(name, value);
            }
        }
        // Ours come last, so that no setting can replace them.
        for (name, value) in &run.briefing.variables {
            set(name, value);
        }
        let tmp = self.place.tmp.to_string_lossy();
        set("TMPDIR", &tmp);
        set("PAPERCLIP_SCRATCH_DIR", &tmp);
        set("PAPERCLIP_RUN_SCRATCH_DIR", &tmp);
        set("PAPERCLIP_API_KEY", &run.token);
        set("PAPERCLIP_API_URL", &self.api_url);
        set(MCP_TOKEN_VARIABLE, &run.token);
        set(MCP_URL_VARIABLE, &self.mcp_url());
        if self.place.door.is_some() {
            for name in PROXY_VARIABLES {
                set(name, &self.api_url);
            }
            set("NO_PROXY", LOOPBACK);
            set("no_proxy", LOOPBACK);
            set("NODE_USE_ENV_PROXY", "1");
        }
        variables
    }

    pub fn mcp_url(&self) -> String {
        format!("{}{MCP_PATH}", self.api_url)
    }

    pub async fn note_start(
        &self,
        run: &Claimed,
        adapter: AdapterType,
        name: &str,
        invocation: &Invocation,
    ) {
        let message = format!("Started {name}");
        let details = json!({
            "adapterType": adapter,
            "command": name,
            "cwd": invocation.folder,
            "sandboxed": self.is_sandboxed,
        });
        let _ = run
            .note(RunEventKind::AdapterInvoked, &message, details)
            .await;
    }

    /// Asks the agent to stop, and gives it its time to do so.
    pub async fn stop(&self, supervisor: &mut Supervisor, conditions: &Conditions, why: &Ending) {
        if let Some(door) = &self.door {
            door.close_proxy();
        }
        supervisor.order(Order::Terminate).await;
        let grace = if why.status == RunStatus::Interrupted {
            conditions.grace.min(GRACE_AT_SHUTDOWN)
        } else {
            conditions.grace
        };
        let _ = timeout(grace, supervisor.exit()).await;
    }

    pub fn ending_of(&self, exit: Option<Exit>, invocation: &Invocation) -> Ending {
        let hint = if self.is_sandboxed {
            ". If the sandbox does not show what it needs, the operator adds that with --agent-mount"
        } else {
            ""
        };
        let program = &invocation.program;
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
            Some(Exit::NoFolder) => {
                let folder = invocation.folder.display();
                cannot_start(format!(
                    "Cannot run {program}: there is no folder {folder}{hint}"
                ))
            }
            Some(Exit::BadHome(why)) => failed(format!(
                "Cannot write the engine's settings: {why}. Its next run gets a new home"
            )),
            Some(Exit::NotStarted(why)) => {
                cannot_start(format!("Cannot run {program}: {why}{hint}"))
            }
            None if self.is_sandboxed => {
                failed("The sandbox failed or was killed; the log may say why")
            }
            None => failed("The process that supervised it was killed"),
        }
    }

    /// Removing a large scratch folder takes a while.
    pub fn leave(self) {
        let scratch = self.place.scratch;
        tokio::task::spawn_blocking(move || drop(scratch));
    }
}

async fn open_door(
    run: &Arc<Claimed>,
    runner: &Runner,
    agent: Agent<'_>,
) -> anyhow::Result<Option<Door>> {
    let is_contained = run.reach != Reach::Uncontained;
    let connection = match agent {
        Agent::Process(_) if !is_contained => return Ok(None),
        Agent::Process(_) => None,
        Agent::Acp(launch) => launch.connection.as_ref(),
    };
    let mut socket_folder = None;
    if is_contained {
        let sandbox = runner.settings.launcher.sandbox.as_ref();
        socket_folder = sandbox.map(|sandbox| sandbox.door_folder());
        if sandbox.is_none() {
            let _ = run
                .note(RunEventKind::Warning, NETWORK_IS_OPEN, json!({}))
                .await;
        }
    }
    let door = Door::open(run, &runner.api, connection, socket_folder.as_deref()).await?;
    Ok(Some(door))
}

/// Why the agent must be stopped, once it must.
pub(super) async fn cause_to_stop(conditions: &Conditions, halt: &Halt) -> Ending {
    let limit = conditions.timeout.unwrap_or(Duration::MAX);
    tokio::select! {
        ending = halt.ordered() => ending,
        () = sleep(limit) => timed_out(limit),
    }
}

/// Runs both, and gives the agent's output a moment more once the agent has ended.
pub(super) async fn with_output(work: impl Future<Output = Ending>, output: impl Future) -> Ending {
    tokio::pin!(work, output);
    tokio::select! {
        _ = &mut output => work.await,
        ending = &mut work => {
            let _ = timeout(DRAIN, output).await;
            ending
        }
    }
}

pub(super) async fn pump(source: Option<impl AsyncRead + Unpin>, stream: LogStream, sink: &Sink) {
    let Some(mut source) = source else { return };
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = source.read(&mut buffer).await {
        sink.write(stream, &buffer[..length]).await;
    }
}
