//! What some engines report in a way of their own, although the protocol has a place for it.

use std::collections::HashMap;

use agent_client_protocol::v1::schema::{SessionUpdate, ToolCallStatus};
use foldback_model::runs::{FileEdit, PlanEntry, StepStatus};
use serde_json::Value;

/// More than the timeline keeps of one.
const MAX_OUTPUT_BYTES: usize = 64 << 10;
const MAX_RUNNING_COMMANDS: usize = 64;

/// Codex sends a command's output in pieces, under `_meta`. This holds them until the command has ended.
#[derive(Default)]
pub struct CommandOutputs(HashMap<String, String>);

impl CommandOutputs {
    pub fn complete(&mut self, update: &mut SessionUpdate) {
        let SessionUpdate::ToolCallUpdate(call) = update else {
            return;
        };
        let id = call.tool_call_id.to_string();
        let delta = call
            .meta
            .as_ref()
            .and_then(|meta| meta.get("terminal_output_delta"));
        if let Some(piece) = delta.and_then(|delta| delta["data"].as_str()) {
            self.add(&id, piece);
        }
        let has_ended = matches!(
            call.fields.status,
            Some(ToolCallStatus::Completed | ToolCallStatus::Failed)
        );
        if has_ended && let Some(output) = self.0.remove(&id) {
            call.fields.raw_output = Some(output.into());
        }
    }

    fn add(&mut self, id: &str, piece: &str) {
        if self.0.len() >= MAX_RUNNING_COMMANDS && !self.0.contains_key(id) {
            return;
        }
        let output = self.0.entry(id.into()).or_default();
        let room = MAX_OUTPUT_BYTES.saturating_sub(output.len());
        output.push_str(&piece[..piece.floor_char_boundary(room)]);
    }
}

/// Codex passes on an MCP server's whole reply.
pub(super) fn mcp_text(output: &Value) -> Option<String> {
    let blocks = output["result"]["content"].as_array()?;
    let texts = Vec::from_iter(blocks.iter().filter_map(|block| block["text"].as_str()));
    (!texts.is_empty()).then(|| texts.join("\n"))
}

/// Claude Code wraps a tool's output in a Markdown code block, but the timeline shows it as text.
pub(super) fn without_fence(text: String) -> String {
    let lines = text
        .split_once('\n')
        .and_then(|(first, rest)| Some((first, rest.rsplit_once('\n')?)));
    match lines {
        Some((first, (inside, last))) if is_fence(last) && first.starts_with(last) => inside.into(),
        _ => text,
    }
}

fn is_fence(line: &str) -> bool {
    line.len() >= 3 && line.bytes().all(|byte| byte == b'`')
}

/// OpenCode reports no diff when it writes a whole file.
pub(super) fn written_file(input: &Value) -> Option<FileEdit> {
    Some(FileEdit {
        path: input["filePath"].as_str()?.into(),
        before: None,
        after: input["content"].as_str()?.into(),
    })
}

/// OpenCode's plan is the input of a tool.
pub(super) fn plan(input: &Value) -> Option<Vec<PlanEntry>> {
    input["todos"].as_array()?.iter().map(plan_entry).collect()
}

fn plan_entry(todo: &Value) -> Option<PlanEntry> {
    let status = match todo["status"].as_str()? {
        "in_progress" => StepStatus::InProgress,
        "completed" => StepStatus::Completed,
        "cancelled" => StepStatus::Failed,
        _ => StepStatus::Pending,
    };
    Some(PlanEntry {
        text: todo["content"].as_str()?.into(),
        status,
    })
}
