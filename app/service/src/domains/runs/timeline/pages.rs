//! Chooses the stretch of a log that makes one page.

use foldback_model::runs::{LogStream, PlanEntry, TimelineCursor};
use foldback_model::{ApiResult, RunId};
use sqlx::PgPool;

use super::folding::{self, Item, Line};
use crate::domains::runs::log;
use crate::domains::runs::plain_text::PlainText;

const PAGE_BYTES: i64 = 512 << 10;
/// For reading backwards, which is how a run opens.
const PAGE_LINES: i64 = 4000;
/// The pieces of one message count as one step.
const PAGE_STEPS: usize = 300;
const STDERR_BYTES: usize = 32 << 10;

/// How a stored line names its stream. A chunk cannot hold these, because its quotes are escaped.
const STEP_MARKS: &[&str] = &[r#""stream":"timeline""#, r#""stream":"system""#];
const STDERR_MARK: &str = r#""stream":"stderr""#;
/// The same for a step's kind, which is JSON within the chunk.
const PLAN_MARK: &str = r#"\"kind\":\"plan\""#;

#[derive(Default)]
pub(super) struct Page {
    pub items: Vec<Item>,
    pub plan: Option<Vec<PlanEntry>>,
    pub stderr: String,
    pub earlier: Option<TimelineCursor>,
    pub later: TimelineCursor,
}

/// The end of a log of this size, with the plan and the errors, which may lie anywhere in it.
pub(super) async fn last(db: &PgPool, run_id: RunId, size: i64) -> ApiResult<Page> {
    let mut page = before(db, run_id, size).await?;
    if page.plan.is_none() && page.earlier.is_some() {
        let lines = last_lines(db, run_id, size, &[PLAN_MARK], 1, PAGE_BYTES).await?;
        page.plan = folding::fold(lines).plan;
    }
    let bytes = STDERR_BYTES as i64;
    let lines = last_lines(db, run_id, size, &[STDERR_MARK], PAGE_LINES, bytes).await?;
    page.stderr = stderr_after(&lines, 0);
    Ok(page)
}

pub(super) async fn before(db: &PgPool, run_id: RunId, end: i64) -> ApiResult<Page> {
    let mut lines = last_lines(db, run_id, end, STEP_MARKS, PAGE_LINES, PAGE_BYTES).await?;
    let bytes: i64 = lines.iter().map(|line| line.bytes).sum();
    let is_cut = lines.len() as i64 == PAGE_LINES || bytes >= PAGE_BYTES;
    let start = page_start(&lines, is_cut);
    lines.drain(..start);

    let mut earlier = None;
    if let Some(first) = lines.first()
        && (is_cut || start > 0)
    {
        earlier = Some(cursor_at(first.end - 1, None));
    }
    let folded = folding::fold(lines);
    Ok(Page {
        later: cursor_at(end, folded.open_text_end),
        items: folded.items,
        plan: folded.plan,
        stderr: String::new(),
        earlier,
    })
}

/// A page does not begin within a message, unless that message fills it.
fn page_start(lines: &[Line], is_cut: bool) -> usize {
    let is_start = |place: &usize| !lines[*place].continues(&lines[place - 1]);
    let starts = Vec::from_iter((1..lines.len()).filter(is_start));
    if starts.len() >= PAGE_STEPS {
        starts[starts.len() - PAGE_STEPS]
    } else if is_cut {
        starts.first().copied().unwrap_or(0)
    } else {
        0
    }
}

pub(super) async fn after(
    db: &PgPool,
    run_id: RunId,
    cursor: TimelineCursor,
    size: i64,
) -> ApiResult<Page> {
    let seen = i64::from(cursor.byte);
    if seen >= size {
        return Ok(Page {
            later: cursor,
            ..Page::default()
        });
    }
    // A message that has outgrown a page goes on as a new entry.
    let mut from = i64::from(cursor.message_byte);
    if seen - from > PAGE_BYTES {
        from = seen;
    }
    let to = size.min(seen + PAGE_BYTES);
    let rows = log::log_lines(db, run_id, from - log::ESCAPE_BYTES, to).await?;
    let mut lines = parsed(rows)?;
    let end = lines.last().map_or(size, |line| line.end);
    let stderr = stderr_after(&lines, seen);
    lines.retain(|line| line.end > from);
    let folded = folding::fold(lines);
    Ok(Page {
        later: cursor_at(end, folded.open_text_end),
        items: folded.items,
        plan: folded.plan,
        stderr,
        earlier: None,
    })
}

/// `open_text_end` is where the first line of a message that may still grow ends.
fn cursor_at(byte: i64, open_text_end: Option<i64>) -> TimelineCursor {
    let narrowed = |byte| u32::try_from(byte).unwrap_or(u32::MAX);
    TimelineCursor {
        byte: narrowed(byte),
        message_byte: narrowed(open_text_end.map_or(byte, |end| end - 1)),
        event: 0,
    }
}

fn stderr_after(lines: &[Line], seen: i64) -> String {
    let mut stream = PlainText::default();
    let mut text = String::new();
    for line in lines {
        if line.logged.stream != LogStream::Stderr {
            continue;
        }
        let chunk = stream.next(&line.logged.chunk);
        if line.end > seen {
            text += &chunk;
        }
    }
    text.split_off(text.ceil_char_boundary(text.len().saturating_sub(STDERR_BYTES)))
}

async fn last_lines(
    db: &PgPool,
    run_id: RunId,
    end: i64,
    marks: &[&str],
    max_lines: i64,
    max_bytes: i64,
) -> ApiResult<Vec<Line>> {
    let rows = sqlx::query_file!(
        "src/domains/runs/timeline/last_lines.sql",
        run_id as _,
        end,
        marks as _,
        max_lines,
        max_bytes,
    )
    .fetch_all(db)
    .await?;
    parsed(rows.into_iter().map(|row| (row.end_offset, row.line)))
}

fn parsed(rows: impl IntoIterator<Item = (i64, String)>) -> ApiResult<Vec<Line>> {
    let lines = rows.into_iter().map(|(end, text)| Line::parse(end, &text));
    lines.collect()
}
