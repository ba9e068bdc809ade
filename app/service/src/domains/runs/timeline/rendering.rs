//! Turns Markdown into HTML, as for a comment, and a file's edit into a diff.

use std::time::{Duration, Instant};

use foldback_model::ApiResult;
use foldback_model::agents::{SpanKind, TextSpan};
use foldback_model::runs::{EntryContent, FileDiff, FileEdit, TimelineEntry, ToolCall, ToolStep};
use similar::{ChangeTag, TextDiff};

use super::folding::{Content, Item};
use crate::domains::runs::plain_text::plain;
use crate::kernel::{cpu, markdown};

/// For a whole page. Past this, a diff is coarser but still right.
const DIFF_TIME: Duration = Duration::from_millis(100);

/// `prefix` is that of the company's tasks.
pub(super) async fn entries(items: Vec<Item>, prefix: &str) -> ApiResult<Vec<TimelineEntry>> {
    let texts = Vec::from_iter(items.iter().filter_map(markdown_of));
    let texts = Vec::from_iter(texts.iter().map(String::as_str));
    let mut rendered = markdown::render_all(&texts, prefix).await?.into_iter();

    let bytes = items.iter().map(tool_bytes).sum();
    cpu::run(bytes, move || {
        let deadline = Instant::now() + DIFF_TIME;
        let entries = items
            .into_iter()
            .map(|item| entry(item, &mut rendered, deadline));
        entries.collect()
    })
    .await
}

fn markdown_of(item: &Item) -> Option<String> {
    match &item.content {
        Content::Message(text) | Content::Thought(text) => Some(plain(text)),
        Content::Tool(_) | Content::Note(_) => None,
    }
}

fn tool_bytes(item: &Item) -> usize {
    let Content::Tool(call) = &item.content else {
        return 0;
    };
    let mut bytes = call.output.as_ref().map_or(0, String::len);
    for edit in call.edits.iter().flatten() {
        bytes += edit.before.as_ref().map_or(0, String::len) + edit.after.len();
    }
    bytes
}

/// A message or a thought takes the next of the `rendered` texts.
fn entry(
    item: Item,
    rendered: &mut impl Iterator<Item = String>,
    deadline: Instant,
) -> TimelineEntry {
    let key = match &item.content {
        Content::Tool(call) => format!("tool:{}", call.id),
        _ => format!("line:{}", item.first_end),
    };
    let content = match item.content {
        Content::Message(_) => EntryContent::Message {
            html: rendered.next().unwrap_or_default(),
        },
        Content::Thought(_) => EntryContent::Thought {
            html: rendered.next().unwrap_or_default(),
        },
        Content::Tool(call) => EntryContent::Tool(tool_call(call, deadline)),
        Content::Note(text) => EntryContent::Note {
            text: plain(text.trim_end()),
            warning: false,
        },
    };
    TimelineEntry {
        key,
        at: item.at,
        content,
    }
}

fn tool_call(call: ToolStep, deadline: Instant) -> ToolCall {
    let diffs = |edits: Vec<FileEdit>| edits.iter().map(|edit| diff(edit, deadline)).collect();
    ToolCall {
        title: call.title.as_deref().map(plain),
        tool_kind: call.tool_kind,
        status: call.status,
        input: call.input.as_deref().map(plain),
        output: call.output.as_deref().map(plain),
        diffs: call.edits.map(diffs),
    }
}

fn diff(edit: &FileEdit, deadline: Instant) -> FileDiff {
    let before = edit.before.as_deref().unwrap_or_default();
    let lines = TextDiff::configure()
        .deadline(deadline)
        .diff_lines(before, edit.after.as_str());
    let mut spans: Vec<TextSpan> = Vec::new();
    for line in lines.iter_all_changes() {
        let kind = match line.tag() {
            ChangeTag::Equal => SpanKind::Kept,
            ChangeTag::Delete => SpanKind::Removed,
            ChangeTag::Insert => SpanKind::Added,
        };
        let text: &str = line.value();
        match spans.last_mut() {
            Some(span) if span.kind == kind => span.text += text,
            _ => spans.push(TextSpan {
                kind,
                text: text.to_owned(),
            }),
        }
    }
    FileDiff {
        path: plain(&edit.path),
        is_new: edit.before.is_none(),
        spans,
    }
}
