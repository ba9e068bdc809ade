//! An engine's steps as people read them: joined, rendered, and a page at a time.

use std::fmt;
use std::str::FromStr;

use macro_rules_attribute::apply;

use super::{PlanEntry, StepStatus, ToolKind};
use crate::agents::TextSpan;
use crate::{RunId, Time};

/// With neither cursor, it asks for the run's last page.
#[apply(Input!)]
pub struct GetTimeline {
    pub id: RunId,
    /// The `later` of a reply, for what has happened since.
    pub after: Option<TimelineCursor>,
    /// The `earlier` of a reply, for the page before it.
    pub before: Option<TimelineCursor>,
}

impl GetTimeline {
    pub fn of(id: RunId) -> Self {
        Self {
            id,
            after: None,
            before: None,
        }
    }
}

/// A place in a run's log and in its events.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TimelineCursor {
    pub byte: u32,
    /// Where to read from again, to get the whole of a message that may still grow.
    pub message_byte: u32,
    pub event: u32,
}

impl fmt::Display for TimelineCursor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}.{}.{}",
            self.byte, self.message_byte, self.event
        )
    }
}

impl FromStr for TimelineCursor {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = Vec::from_iter(text.trim().split('.').map(str::parse::<u32>));
        match numbers[..] {
            [Ok(byte), Ok(message_byte), Ok(event)] if message_byte <= byte => Ok(Self {
                byte,
                message_byte,
                event,
            }),
            _ => Err("must be the `earlier` or the `later` of a timeline".into()),
        }
    }
}

travels_as_string!([] TimelineCursor, { "type": "string" });

/// One page. A page that was asked for with `before` has nothing but `entries` and `earlier`.
#[apply(Output!)]
pub struct Timeline {
    pub run_id: RunId,
    /// The run's `resultJson.summary`, rendered and sanitised.
    pub answer_html: Option<String>,
    /// The latest plan. After a cursor, it is null unless the plan has changed.
    pub plan: Option<Vec<PlanEntry>>,
    /// Oldest first. An entry whose key another page has too is the same entry: the later text, or each of the later
    /// call's fields that is not null, replaces the earlier.
    pub entries: Vec<TimelineEntry>,
    /// The end of what the engine wrote to its standard error.
    pub stderr: String,
    /// Null if the run begins on this page, and after a cursor.
    pub earlier: Option<TimelineCursor>,
    pub later: Option<TimelineCursor>,
    /// True if `later` has more already.
    pub has_later: bool,
}

#[apply(Output!)]
pub struct TimelineEntry {
    pub key: String,
    pub at: Time,
    pub content: EntryContent,
}

#[apply(Output!)]
#[serde(tag = "kind")]
pub enum EntryContent {
    Message {
        html: String,
    },
    Thought {
        html: String,
    },
    Tool(ToolCall),
    /// What Foldback has to say, such as a warning.
    Note {
        text: String,
        warning: bool,
    },
    RefusedHost {
        host: String,
    },
}

#[apply(Output!)]
pub struct ToolCall {
    pub title: Option<String>,
    pub tool_kind: Option<ToolKind>,
    pub status: Option<StepStatus>,
    pub input: Option<String>,
    pub output: Option<String>,
    pub diffs: Option<Vec<FileDiff>>,
}

#[apply(Output!)]
pub struct FileDiff {
    pub path: String,
    pub is_new: bool,
    /// Each is one or more whole lines.
    pub spans: Vec<TextSpan>,
}

impl TimelineEntry {
    /// This entry, with what a later page says of it.
    pub fn updated_by(self, later: Self) -> Self {
        let content = match (self.content, later.content) {
            (EntryContent::Tool(call), EntryContent::Tool(news)) => EntryContent::Tool(ToolCall {
                title: news.title.or(call.title),
                tool_kind: news.tool_kind.or(call.tool_kind),
                status: news.status.or(call.status),
                input: news.input.or(call.input),
                output: news.output.or(call.output),
                diffs: news.diffs.or(call.diffs),
            }),
            (_, content) => content,
        };
        Self {
            key: self.key,
            at: self.at,
            content,
        }
    }
}
