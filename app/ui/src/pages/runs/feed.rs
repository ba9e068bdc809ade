//! The part of a run's timeline that the page holds. It grows at the end as the run goes on, and at the start on request.

use std::sync::Arc;

use foldback_api::get_timeline;
use foldback_model::runs::{
    EntryContent, GetTimeline, PlanEntry, Timeline, TimelineCursor, TimelineEntry,
};
use foldback_model::{ApiResult, RunId, Time};
use leptos::prelude::*;

use super::following::{Progress, follow};

const MAX_STDERR_BYTES: usize = 32 << 10;

/// Each entry is a signal of its own, so that news of one draws no other again.
#[derive(Clone)]
pub(crate) struct Row {
    pub key: Arc<str>,
    pub entry: ArcRwSignal<TimelineEntry>,
    at: Time,
}

impl Row {
    fn new(entry: TimelineEntry) -> Self {
        Self {
            key: entry.key.as_str().into(),
            at: entry.at,
            entry: ArcRwSignal::new(entry),
        }
    }

    /// False for an event, and for a call of which only later news has loaded.
    fn is_whole_step(&self) -> bool {
        match &self.entry.read_untracked().content {
            EntryContent::Message { .. } | EntryContent::Thought { .. } => true,
            EntryContent::Tool(call) => call.title.is_some(),
            EntryContent::Note { .. } | EntryContent::RefusedHost { .. } => false,
        }
    }

    fn says(&self, message_html: &str) -> bool {
        let content = &self.entry.read_untracked().content;
        matches!(content, EntryContent::Message { html } if html == message_html)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Feed {
    pub answer_html: RwSignal<Option<String>>,
    pub plan: RwSignal<Vec<PlanEntry>>,
    pub stderr: RwSignal<String>,
    pub earlier: RwSignal<Option<TimelineCursor>>,
    id: RunId,
    /// Oldest first.
    rows: RwSignal<Vec<Row>>,
    later: StoredValue<Option<TimelineCursor>>,
}

/// `first` is what the page loaded with the run.
pub(crate) fn use_feed(id: RunId, first: Option<Timeline>, is_live: bool) -> Feed {
    let feed = Feed {
        answer_html: RwSignal::new(None),
        plan: RwSignal::new(Vec::new()),
        stderr: RwSignal::new(String::new()),
        earlier: RwSignal::new(None),
        id,
        rows: RwSignal::new(Vec::new()),
        later: StoredValue::new(None),
    };
    let progress = first.map(|page| feed.append(page));
    let may_lack_steps = is_live || progress != Some(Progress::UpToDate);
    follow(id, may_lack_steps, move || {
        let request = GetTimeline {
            after: feed.later.get_value(),
            ..GetTimeline::of(id)
        };
        async move { Ok(feed.append(get_timeline(request).await?)) }
    });
    feed
}

impl Feed {
    /// All of a run's events are held at once, so those from before the first step wait for their page.
    pub fn shown_rows(self) -> Vec<Row> {
        let mut rows = self.rows.get();
        if self.earlier.read().is_some() {
            let first_step = rows.iter().position(Row::is_whole_step);
            rows.drain(..first_step.unwrap_or(0));
        }
        // The answer stands at the top of the page, so the timeline need not end with it too.
        if let Some(answer) = &*self.answer_html.read()
            && let Some(last_step) = rows.iter().rposition(Row::is_whole_step)
            && rows[last_step].says(answer)
        {
            rows.remove(last_step);
        }
        rows
    }

    pub fn is_empty(self) -> bool {
        self.shown_rows().is_empty()
    }

    /// Each once, sorted.
    pub fn refused_hosts(self) -> Vec<String> {
        let mut hosts = Vec::new();
        for row in self.rows.read().iter() {
            if let EntryContent::RefusedHost { host } = &row.entry.read_untracked().content {
                hosts.push(host.clone());
            }
        }
        hosts.sort();
        hosts.dedup();
        hosts
    }

    /// How many tool calls have ended, any of which may have changed files.
    pub fn ended_calls(self) -> usize {
        let has_ended = |row: &&Row| match &row.entry.read_untracked().content {
            EntryContent::Tool(call) => super::steps::has_ended(call.status),
            _ => false,
        };
        self.rows.read().iter().filter(has_ended).count()
    }

    pub async fn load_earlier(self) -> ApiResult<()> {
        let Some(cursor) = self.earlier.try_get_untracked().flatten() else {
            return Ok(());
        };
        let request = GetTimeline {
            before: Some(cursor),
            ..GetTimeline::of(self.id)
        };
        let page = get_timeline(request).await?;
        self.rows.try_update(|rows| add_earlier(rows, page.entries));
        self.earlier.try_set(page.earlier);
        Ok(())
    }

    fn append(self, page: Timeline) -> Progress {
        let Some(cursor) = self.later.try_get_value() else {
            return Progress::UpToDate;
        };
        if cursor.is_none() {
            self.earlier.set(page.earlier);
        }
        self.later.set_value(page.later);
        if !page.entries.is_empty() {
            self.rows.update(|rows| add_later(rows, page.entries));
        }
        if page.answer_html.is_some() {
            self.answer_html.set(page.answer_html);
        }
        if let Some(plan) = page.plan {
            self.plan.set(plan);
        }
        if !page.stderr.is_empty() {
            self.stderr.update(|text| {
                text.push_str(&page.stderr);
                let excess = text.len().saturating_sub(MAX_STDERR_BYTES);
                text.replace_range(..text.ceil_char_boundary(excess), "");
            });
        }
        if page.has_later {
            Progress::Behind
        } else {
            Progress::UpToDate
        }
    }
}

fn add_later(rows: &mut Vec<Row>, entries: Vec<TimelineEntry>) {
    for entry in entries {
        match rows.iter().rfind(|row| *row.key == *entry.key) {
            Some(row) => row.entry.set(row.entry.get_untracked().updated_by(entry)),
            None => rows.push(Row::new(entry)),
        }
    }
    rows.sort_by_key(|row| row.at);
}

fn add_earlier(rows: &mut Vec<Row>, entries: Vec<TimelineEntry>) {
    let mut later_rows = std::mem::take(rows);
    for mut entry in entries {
        if let Some(place) = later_rows.iter().position(|row| *row.key == *entry.key) {
            let row = later_rows.remove(place);
            entry = entry.updated_by(row.entry.get_untracked());
            let at = entry.at;
            row.entry.set(entry);
            rows.push(Row { at, ..row });
        } else {
            rows.push(Row::new(entry));
        }
    }
    rows.append(&mut later_rows);
    rows.sort_by_key(|row| row.at);
}
