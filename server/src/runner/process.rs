//! The `process` adapter.

use std::sync::Arc;

use foldback_model::agents::AdapterType;
use foldback_model::runs::LogStream;
use foldback_service::runs::{Claimed, Ending, ProcessLaunch};

use super::Runner;
use super::endings::cannot_start;
use super::lease::Halt;
use super::local::{Agent, Surroundings, cause_to_stop, pump, with_output};
use super::output::Sink;
use crate::supervisor::{Order, Supervisor};

pub(super) async fn run(
    run: &Arc<Claimed>,
    launch: &ProcessLaunch,
    runner: &Runner,
    sink: &Sink,
    halt: &Halt,
) -> Ending {
    supervise(run, launch, runner, sink, halt)
        .await
        .unwrap_or_else(|error| {
            cannot_start(format!("Cannot run {}: {error}", launch.command.program))
        })
}

async fn supervise(
    run: &Arc<Claimed>,
    launch: &ProcessLaunch,
    runner: &Runner,
    sink: &Sink,
    halt: &Halt,
) -> anyhow::Result<Ending> {
    let line = &launch.command;
    let conditions = &launch.conditions;
    let (command, surroundings) = Surroundings::prepare(run, runner, Agent::Process(line)).await?;
    let mut invocation = surroundings.invocation(run, conditions, &line.program, &line.arguments);
    if let Some(folder) = &launch.folder {
        invocation.folder = folder.clone();
    }
    let mut supervisor = Supervisor::start(command, &invocation)?;
    supervisor.order(Order::Input(run.prompt())).await;
    supervisor.order(Order::CloseInput).await;

    surroundings
        .note_start(run, AdapterType::Process, &line.program, &invocation)
        .await;

    let (stdout, stderr) = supervisor.take_output();
    let output = async {
        tokio::join!(
            pump(stdout, LogStream::Stdout, sink),
            pump(stderr, LogStream::Stderr, sink)
        )
    };
    let work = async {
        let ending = tokio::select! {
            exit = supervisor.exit() => surroundings.ending_of(exit, &invocation),
            ending = cause_to_stop(conditions, halt) => {
                surroundings.stop(&mut supervisor, conditions, &ending).await;
                ending
            }
        };
        supervisor.close().await;
        ending
    };
    let ending = with_output(work, output).await;
    surroundings.leave();
    Ok(ending)
}
