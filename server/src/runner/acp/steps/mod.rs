//! Turns what an engine reports into the steps of a run's timeline.

mod dialects;

use acp::{ContentBlock, SessionUpdate, ToolCallContent, ToolCallUpdate};
use agent_client_protocol::v1::schema as acp;
pub(super) use dialects::CommandOutputs;
use foldback_model::runs::{FileEdit, PlanEntry, Step, StepStatus, ToolKind, ToolStep};
use serde_json::Value;

/// None for what the timeline does not show, such as the engine's list of commands.
pub(super) fn of(update: SessionUpdate) -> Option<Step> {
    let step = match update {
        SessionUpdate::AgentMessageChunk(chunk) => Step::Message {
            text: text_of(chunk.content),
        },
        SessionUpdate::AgentThoughtChunk(chunk) => Step::Thought {
            text: text_of(chunk.content),
        },
        SessionUpdate::Plan(plan) => Step::Plan {
            entries: plan.entries.into_iter().map(plan_entry).collect(),
        },
        SessionUpdate::ToolCall(call) => Step::Tool(of_tool_call(call.into())),
        SessionUpdate::ToolCallUpdate(call) => {
            match call.fields.raw_input.as_ref().and_then(dialects::plan) {
                Some(entries) => Step::Plan { entries },
                None => Step::Tool(of_tool_call(call)),
            }
        }
        _ => return None,
    };
    Some(step)
}

pub(super) fn of_tool_call(call: ToolCallUpdate) -> ToolStep {
    let fields = call.fields;
    let mut texts = Vec::new();
    let mut edits = Vec::new();
    for content in fields.content.into_iter().flatten() {
        match content {
            ToolCallContent::Content(content) => {
                texts.push(dialects::without_fence(text_of(content.content)))
            }
            ToolCallContent::Diff(diff) => edits.push(FileEdit {
                path: diff.path.display().to_string(),
                // Gemini CLI gives a new file an empty past.
                before: diff.old_text.filter(|text| !text.is_empty()),
                after: diff.new_text,
            }),
            _ => {}
        }
    }
    if edits.is_empty() {
        edits.extend(fields.raw_input.as_ref().and_then(dialects::written_file));
    }
    let output = if texts.is_empty() {
        let raw = fields.raw_output.unwrap_or_default();
        dialects::mcp_text(&raw).or_else(|| as_text(raw))
    } else {
        Some(texts.join("\n"))
    };
    ToolStep {
        id: call.tool_call_id.to_string(),
        title: fields.title,
        tool_kind: fields.kind.map(tool_kind),
        status: fields.status.map(tool_status),
        input: fields.raw_input.and_then(as_text),
        output,
        edits: (!edits.is_empty()).then_some(edits),
    }
}

fn as_text(value: Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text),
        other => Some(format!("{other:#}")),
    }
}

fn text_of(content: ContentBlock) -> String {
    match content {
        ContentBlock::Text(content) => content.text,
        ContentBlock::ResourceLink(link) => link.uri,
        ContentBlock::Image(_) => "(An image)".into(),
        _ => "(Content that is not text)".into(),
    }
}

fn plan_entry(entry: acp::PlanEntry) -> PlanEntry {
    let status = match entry.status {
        acp::PlanEntryStatus::InProgress => StepStatus::InProgress,
        acp::PlanEntryStatus::Completed => StepStatus::Completed,
        _ => StepStatus::Pending,
    };
    PlanEntry {
        text: entry.content,
        status,
    }
}

fn tool_kind(kind: acp::ToolKind) -> ToolKind {
    match kind {
        acp::ToolKind::Read => ToolKind::Read,
        acp::ToolKind::Edit | acp::ToolKind::Delete | acp::ToolKind::Move => ToolKind::Edit,
        acp::ToolKind::Search => ToolKind::Search,
        acp::ToolKind::Execute => ToolKind::Execute,
        acp::ToolKind::Fetch => ToolKind::Fetch,
        _ => ToolKind::Other,
    }
}

fn tool_status(status: acp::ToolCallStatus) -> StepStatus {
    match status {
        acp::ToolCallStatus::InProgress => StepStatus::InProgress,
        acp::ToolCallStatus::Completed => StepStatus::Completed,
        acp::ToolCallStatus::Failed => StepStatus::Failed,
        _ => StepStatus::Pending,
    }
}
