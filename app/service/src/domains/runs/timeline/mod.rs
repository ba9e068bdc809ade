//! A run's timeline: its steps and events, folded into entries.
//!
//! Nothing is stored for it. Each reply folds one bounded stretch of the log, so an update costs what is new.

mod folding;
mod pages;
mod rendering;

use foldback_model::runs::{
    EntryContent, GetTimeline, RunEvent, RunEventKind, RunEventLevel, Timeline, TimelineCursor,
    TimelineEntry,
};
use foldback_model::{ApiError, ApiResult, Choice};

use super::plain_text::plain;
use super::{log, records};
use crate::domains::companies;
use crate::kernel::{Caller, ReadableRun, markdown};

const EVENTS_PER_PAGE: i32 = 1000;

pub async fn get_timeline(caller: &Caller, input: GetTimeline) -> ApiResult<Timeline> {
    if input.after.is_some() && input.before.is_some() {
        return Err(ApiError::invalid("before", "cannot be used with after"));
    }
    let db = caller.pool();
    let run = caller.run(input.id).await?;
    // What is logged from now on may quote work that the caller cannot read.
    let size = log::log_size(&run);
    let page = match (input.after, input.before) {
        (Some(cursor), _) => pages::after(db, run.id, cursor, size).await?,
        (_, Some(cursor)) => pages::before(db, run.id, size.min(cursor.byte.into())).await?,
        (None, None) => pages::last(db, run.id, size).await?,
    };

    let prefix = companies::load(db, run.company_id).await?.issue_prefix;
    let mut timeline = Timeline {
        run_id: run.id,
        answer_html: None,
        plan: None,
        entries: rendering::entries(page.items, &prefix).await?,
        stderr: page.stderr,
        earlier: page.earlier,
        later: None,
        has_later: false,
    };
    if input.before.is_some() {
        return Ok(timeline);
    }

    let mut later = page.later;
    later.event = input.after.map_or(0, |cursor| cursor.event);
    let events = events_after(caller, &run, &mut later).await?;
    timeline.has_later = i64::from(later.byte) < size || events.len() == EVENTS_PER_PAGE as usize;
    timeline.later = Some(later);
    timeline.plan = page.plan;
    timeline.answer_html = answer_html(&run, &prefix).await?;
    timeline
        .entries
        .extend(events.into_iter().filter_map(event_entry));
    timeline.entries.sort_by_key(|entry| entry.at);
    Ok(timeline)
}

/// Moves the cursor past them.
async fn events_after(
    caller: &Caller,
    run: &ReadableRun,
    cursor: &mut TimelineCursor,
) -> ApiResult<Vec<RunEvent>> {
    let after_seq = i32::try_from(cursor.event).unwrap_or(i32::MAX);
    let events = records::events(caller, run, after_seq, EVENTS_PER_PAGE).await?;
    if let Some(last) = events.last() {
        cursor.event = last.seq.cast_unsigned();
        // They may be newer than the check of access.
        run.member().run(caller.pool(), run.id).await?;
    }
    Ok(events)
}

/// None for an event that the run's status tells of.
fn event_entry(event: RunEvent) -> Option<TimelineEntry> {
    let kind = event.event_type.parse::<RunEventKind>();
    let content = match (kind, event.payload["host"].as_str()) {
        (Ok(RunEventKind::Lifecycle | RunEventKind::AdapterInvoked), _) => return None,
        (Ok(RunEventKind::HostRefused), Some(host)) => {
            EntryContent::RefusedHost { host: plain(host) }
        }
        _ => EntryContent::Note {
            text: plain(&event.message),
            warning: event.level != RunEventLevel::Info.as_str(),
        },
    };
    Some(TimelineEntry {
        key: format!("event:{}", event.seq),
        at: event.created_at,
        content,
    })
}

async fn answer_html(run: &ReadableRun, prefix: &str) -> ApiResult<Option<String>> {
    let content = run.content.as_ref();
    let result = content.and_then(|content| content.result_json.as_ref());
    match result.and_then(|result| result["summary"].as_str()) {
        Some(answer) if !answer.trim().is_empty() => {
            Ok(Some(markdown::render(&plain(answer), prefix).await?))
        }
        _ => Ok(None),
    }
}
