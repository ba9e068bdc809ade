//! How an engine's run ends. What the door saw counts for more than the engine's word.

use agent_client_protocol::v1::schema::StopReason;
use anstream::adapter::strip_str;
use foldback_model::runs::{RunErrorCode, RunEventKind, RunStatus};
use foldback_model::{ErrorCode, first_chars};
use foldback_service::runs::{AcpProgram, Claimed, Ending};
use serde_json::json;

use super::Engine;
use super::conversation::{Failure, Turn};
use crate::runner::endings::{cannot_start, failed, gave_up};

/// As long as a comment may be.
const MAX_ANSWER_CHARS: usize = 200_000;
const MAX_COMPLAINT_CHARS: usize = 2_000;

pub(super) fn of_turn(engine: &Engine<'_>, turn: &Turn) -> Ending {
    let name = &engine.launch.name;
    let by_its_word = match turn.stop_reason {
        StopReason::EndTurn => Ending::success(),
        StopReason::MaxTokens => gave_up("The model reached its limit of tokens"),
        StopReason::MaxTurnRequests => gave_up(format!("{name} reached its limit of model calls")),
        StopReason::Refusal => gave_up("The model refused to go on"),
        _ => failed(format!("{name} stopped before it had finished")),
    };
    let mut ending = model_failure(engine)
        .or_else(|| mcp_failure(engine))
        .unwrap_or(by_its_word);
    ending.result = Some(json!({ "stopReason": turn.stop_reason, "resumed": turn.is_resumed }));
    ending
}

pub(super) fn of_failure(engine: &Engine<'_>, failure: Failure) -> Ending {
    let name = &engine.launch.name;
    match failure {
        Failure::HungUp => failed(format!("{name} closed its output before it had finished")),
        Failure::Said(why) => failed(format!("{name} failed: {}", complaint(engine.run, &why))),
    }
}

/// An engine's error, made fit to show.
pub(super) fn complaint(run: &Claimed, text: &str) -> String {
    let text = strip_str(&run.masked(text)).to_string();
    first_chars(&text, MAX_COMPLAINT_CHARS).into()
}

fn model_failure(engine: &Engine<'_>) -> Option<Ending> {
    let door = engine.surroundings.door.as_ref()?;
    let status = door.model_calls().only_failure()?;
    let why = format!("Every call to the model failed, the last with {status}");
    Some(match status.as_u16() {
        408 | 429 | 500.. => failed(why),
        _ => cannot_start(why),
    })
}

fn mcp_failure(engine: &Engine<'_>) -> Option<Ending> {
    let calls = engine.surroundings.door.as_ref()?.mcp_calls();
    let name = &engine.launch.name;
    // An operator's own program may have no use for the tools.
    let must_connect = matches!(engine.launch.program, AcpProgram::Engine(_));
    let why = match calls.only_failure() {
        Some(status) => format!(
            "Foldback's MCP server answered {name} with {status}, so it had no tools for tasks"
        ),
        None if must_connect && !calls.has_succeeded() => {
            format!("{name} never connected to Foldback's MCP server, so it had no tools for tasks")
        }
        None => return None,
    };
    Some(Ending::because(
        RunStatus::Failed,
        RunErrorCode::McpFailed,
        why,
    ))
}

/// An engine that exits early often says why in the last line of its standard error.
pub(in crate::runner) fn add_last_complaint(run: &Claimed, ending: &mut Ending, stderr: &str) {
    let last_line = stderr.trim_end().lines().next_back();
    if let (Some(_), Some(error), Some(line)) = (ending.exit_code, &mut ending.error, last_line) {
        *error += &format!(": {}", complaint(run, line));
    }
}

/// Keeps the engine's last words, and posts those of a run that succeeded on its task.
pub(super) async fn with_answer(run: &Claimed, mut ending: Ending, answer: &str) -> Ending {
    // Some engines give the provider's error as their answer, and end their turn as usual.
    if ending.status == RunStatus::Succeeded && run.is_rate_limited().await.unwrap_or(false) {
        return failed("The last call to the model was refused for now");
    }
    let answer = run.masked(answer.trim());
    let answer = first_chars(&answer, MAX_ANSWER_CHARS);
    if answer.is_empty() {
        return ending;
    }
    if ending.status == RunStatus::Succeeded
        && let Err(error) = run.comment_if_silent(answer).await
        && error.code != ErrorCode::Unauthenticated
    {
        let warning = format!("The answer could not be posted on the task: {error}");
        let _ = run.note(RunEventKind::Warning, &warning, json!({})).await;
    }
    ending.result.get_or_insert(json!({}))["summary"] = answer.into();
    ending
}
