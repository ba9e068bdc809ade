//! The `acp` adapter: one turn of an engine, over the Agent Client Protocol.

mod answer;
mod conversation;
mod outcome;
mod permission;
mod setup;
mod steps;
mod timeline;
mod transport;

use std::sync::Arc;
use std::time::Duration;

use conversation::{Conversation, Failure, Turn};
use foldback_model::agents::AdapterType;
use foldback_model::runs::LogStream;
use foldback_service::runs::{AcpLaunch, Claimed, Ending};
pub(super) use outcome::add_last_complaint;
use permission::Permissions;
use setup::Setup;
use tokio::time::timeout;

use super::Runner;
use super::endings::{cannot_start, failed};
use super::lease::Halt;
use super::local::{Agent, Surroundings, cause_to_stop, pump, with_output};
use super::output::Sink;
use crate::supervisor::{Exit, Order, Supervisor};

/// For an engine to save its session and exit, once its input is closed.
const LEAVING_TIME: Duration = Duration::from_secs(1);

pub(super) async fn run(
    run: &Arc<Claimed>,
    launch: &AcpLaunch,
    runner: &Runner,
    sink: &Sink,
    halt: &Halt,
) -> Ending {
    supervise(run, launch, runner, sink, halt)
        .await
        .unwrap_or_else(|error| cannot_start(format!("Cannot run {}: {error}", launch.name)))
}

async fn supervise(
    run: &Arc<Claimed>,
    launch: &AcpLaunch,
    runner: &Runner,
    sink: &Sink,
    halt: &Halt,
) -> anyhow::Result<Ending> {
    let (command, surroundings) = Surroundings::prepare(run, runner, Agent::Acp(launch)).await?;
    let setup = Setup::new(run, launch, &surroundings);
    let mut supervisor = Supervisor::start(command, &setup.invocation)?;
    surroundings
        .note_start(run, AdapterType::Acp, &launch.name, &setup.invocation)
        .await;

    let (stdout, stderr) = supervisor.take_output();
    let stdout = stdout.ok_or_else(|| anyhow::anyhow!("its output is closed"))?;
    let (updates, recording) = timeline::recorder(run, sink);
    let transport = transport::lines(supervisor.orders(), stdout, sink.clone(), updates.clone());
    let permissions = Permissions::new(run.clone(), launch.permission_mode);
    let engine = Engine {
        run,
        launch,
        surroundings: &surroundings,
        setup: &setup,
    };
    let conversation = Conversation::new(&engine, updates, permissions);
    let work = engine.work(supervisor, conversation.hold(transport), halt);
    let working = with_output(work, pump(stderr, LogStream::Stderr, sink));
    let (ending, answer) = tokio::join!(working, recording);
    let ending = outcome::with_answer(run, ending, &answer).await;
    surroundings.leave();
    Ok(ending)
}

/// An engine that has been started.
struct Engine<'a> {
    run: &'a Claimed,
    launch: &'a AcpLaunch,
    surroundings: &'a Surroundings,
    setup: &'a Setup,
}

impl Engine<'_> {
    /// Lets the conversation go on until it ends or must be stopped, and then ends the engine.
    async fn work(
        &self,
        mut supervisor: Supervisor,
        conversation: impl Future<Output = Result<Turn, Failure>>,
        halt: &Halt,
    ) -> Ending {
        let conditions = &self.launch.conditions;
        let talked = tokio::select! {
            talked = conversation => Ok(talked),
            ending = cause_to_stop(conditions, halt) => Err(ending),
        };
        let ending = match talked {
            Ok(talked) => {
                supervisor.order(Order::CloseInput).await;
                let exit = timeout(LEAVING_TIME, supervisor.exit()).await;
                match (talked, exit) {
                    (Ok(turn), _) => outcome::of_turn(self, &turn),
                    (Err(Failure::HungUp), Ok(exit)) => self.ended_early(exit).await,
                    (Err(failure), _) => outcome::of_failure(self, failure),
                }
            }
            Err(ending) => {
                self.surroundings
                    .stop(&mut supervisor, conditions, &ending)
                    .await;
                ending
            }
        };
        supervisor.close().await;
        ending
    }

    async fn ended_early(&self, exit: Option<Exit>) -> Ending {
        match exit {
            Some(Exit::Code(code)) => {
                let name = &self.launch.name;
                let mut ending = failed(format!(
                    "{name} exited with code {code} before it had finished"
                ));
                ending.exit_code = Some(code);
                return ending;
            }
            Some(Exit::BadHome(_)) => drop(self.run.drop_home().await),
            _ => {}
        }
        self.surroundings.ending_of(exit, &self.setup.invocation)
    }
}
