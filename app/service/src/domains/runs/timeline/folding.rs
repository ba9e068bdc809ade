//! Joins the pieces of messages, and merges the news of tool calls.

use std::collections::HashMap;

use foldback_model::runs::{LogLine, LogStream, PlanEntry, Step, ToolStep};
use foldback_model::{ApiError, ApiResult, Time};

use crate::domains::runs::plain_text::plain;

/// A line of the log.
pub(super) struct Line {
    /// The offset at which it ends.
    pub end: i64,
    pub bytes: i64,
    pub logged: LogLine,
    step: Option<Step>,
}

impl Line {
    pub fn parse(end: i64, text: &str) -> ApiResult<Self> {
        let logged: LogLine = serde_json::from_str(text).map_err(ApiError::internal)?;
        let step = match logged.stream {
            LogStream::Timeline => serde_json::from_str(&logged.chunk).ok(),
            _ => None,
        };
        Ok(Self {
            end,
            bytes: text.len() as i64,
            logged,
            step,
        })
    }

    /// Whether the two are pieces of one text.
    pub fn continues(&self, previous: &Self) -> bool {
        matches!(
            (&previous.step, &self.step),
            (Some(Step::Message { .. }), Some(Step::Message { .. }))
                | (Some(Step::Thought { .. }), Some(Step::Thought { .. }))
        )
    }
}

/// An entry that is yet to be rendered.
pub(super) struct Item {
    /// Where its first line ends.
    pub first_end: i64,
    pub at: Time,
    pub content: Content,
}

pub(super) enum Content {
    Message(String),
    Thought(String),
    Tool(ToolStep),
    Note(String),
}

#[derive(Default)]
pub(super) struct Folded {
    pub items: Vec<Item>,
    pub plan: Option<Vec<PlanEntry>>,
    /// The `first_end` of the last item, if that is a text to which the next step may add.
    pub open_text_end: Option<i64>,
    /// Where in `items` each tool call is, by its id.
    calls: HashMap<String, usize>,
}

pub(super) fn fold(lines: Vec<Line>) -> Folded {
    let mut folded = Folded::default();
    for line in lines {
        let content = match line.step {
            Some(Step::Message { text }) => Content::Message(text),
            Some(Step::Thought { text }) => Content::Thought(text),
            Some(Step::Tool(call)) => Content::Tool(call),
            Some(Step::Plan { entries }) => {
                folded.set_plan(entries);
                continue;
            }
            None if line.logged.stream == LogStream::System => Content::Note(line.logged.chunk),
            None => continue,
        };
        folded.add(Item {
            first_end: line.end,
            at: line.logged.ts,
            content,
        });
    }
    folded
}

impl Folded {
    fn set_plan(&mut self, mut entries: Vec<PlanEntry>) {
        for entry in &mut entries {
            entry.text = plain(&entry.text);
        }
        self.plan = Some(entries);
        self.open_text_end = None;
    }

    fn add(&mut self, item: Item) {
        if self.extend_open_text(&item.content) {
            return;
        }
        let is_text = matches!(item.content, Content::Message(_) | Content::Thought(_));
        self.open_text_end = is_text.then_some(item.first_end);

        let mut place = self.items.len();
        if let Content::Tool(call) = &item.content {
            place = *self.calls.entry(call.id.clone()).or_insert(place);
        }
        let Some(known) = self.items.get_mut(place) else {
            self.items.push(item);
            return;
        };
        if let (Content::Tool(call), Content::Tool(news)) = (&mut known.content, item.content) {
            update(call, news);
        }
    }

    /// False if this is no piece of that text.
    fn extend_open_text(&mut self, next: &Content) -> bool {
        if self.open_text_end.is_none() {
            return false;
        }
        let last = self.items.last_mut().map(|item| &mut item.content);
        match (last, next) {
            (Some(Content::Message(text)), Content::Message(piece))
            | (Some(Content::Thought(text)), Content::Thought(piece)) => {
                text.push_str(piece);
                true
            }
            _ => false,
        }
    }
}

fn update(call: &mut ToolStep, news: ToolStep) {
    call.title = news.title.or(call.title.take());
    call.tool_kind = news.tool_kind.or(call.tool_kind);
    call.status = news.status.or(call.status);
    call.input = news.input.or(call.input.take());
    call.output = news.output.or(call.output.take());
    call.edits = news.edits.or(call.edits.take());
}
