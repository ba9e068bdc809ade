//! Quotes the place in a text where a search's words are.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use foldback_model::search::{Highlight, SearchResult, Snippet};
use foldback_model::{ApiResult, IssueId, first_chars, last_chars};
use futures::TryStreamExt;
use uuid::Uuid;

use super::found::{Found, TextField};
use crate::domains::search::words;
use crate::kernel::{Caller, cpu, markdown};

const CHARS_BEFORE: usize = 50;
const CHARS_AFTER: usize = 150;

/// A task's snippets. It has at most one for each field.
type Snippets = BTreeMap<TextField, Snippet>;

/// Gives each task of the page its snippets.
pub(super) async fn quote(
    caller: &Caller,
    page: Vec<Found>,
    terms: &[String],
) -> ApiResult<Vec<SearchResult>> {
    let source_ids = Vec::from_iter(
        page.iter()
            .flat_map(|found| found.source_ids.iter().copied()),
    );
    let mut snippets = snippets_by_task(caller, &source_ids, terms).await?;
    let mut results = Vec::new();
    for Found { mut result, .. } in page {
        if let Some(own) = snippets.remove(&IssueId::from(result.id)) {
            add_snippets(&mut result, own);
        }
        results.push(result);
    }
    Ok(results)
}

/// The sources must belong to tasks that the caller can read.
async fn snippets_by_task(
    caller: &Caller,
    source_ids: &[Uuid],
    terms: &[String],
) -> ApiResult<HashMap<IssueId, Snippets>> {
    let query = sqlx::query!(
        r#"SELECT issue_id AS "issue_id!: IssueId", field AS "field!: TextField", body AS "body!"
           FROM issue_texts WHERE source_id = ANY ($1)"#,
        source_ids,
    );
    let mut texts = query.fetch(caller.pool());
    let mut snippets: HashMap<IssueId, Snippets> = HashMap::new();
    while let Some(text) = texts.try_next().await? {
        let terms = terms.to_vec();
        let bytes = text.body.len();
        let quote = move || snippet_as_rendered(text.field, &text.body, &terms);
        if let Some(snippet) = cpu::run(bytes, quote).await? {
            let own = snippets.entry(text.issue_id).or_default();
            own.insert(text.field, snippet);
        }
    }
    Ok(snippets)
}

fn add_snippets(result: &mut SearchResult, snippets: Snippets) {
    for (field, snippet) in snippets {
        if field != TextField::Title && result.snippet.is_none() {
            result.snippet = Some(snippet.text.clone());
        }
        result.matched_fields.push(field.to_string());
        result.snippets.push(snippet);
    }
}

fn snippet_as_rendered(field: TextField, source: &str, terms: &[String]) -> Option<Snippet> {
    if field.is_a_name() {
        return snippet(field, source, terms);
    }
    // The source is the fallback, because the words may be in a link's address only.
    let rendered = markdown::plain(source);
    snippet(field, &rendered, terms).or_else(|| snippet(field, source, terms))
}

/// None if the text holds none of the terms.
pub(super) fn snippet(field: TextField, text: &str, terms: &[String]) -> Option<Snippet> {
    let first_hit = words::hits(text, terms).first()?.start;
    let quoted = if field.is_a_name() {
        text.to_owned()
    } else {
        excerpt(text, first_hit..first_hit)
    };
    Some(Snippet {
        field: field.to_string(),
        highlights: highlights(&quoted, terms),
        text: quoted,
    })
}

/// Hits that touch or overlap become one highlight.
fn highlights(text: &str, terms: &[String]) -> Vec<Highlight> {
    let mut highlights: Vec<Highlight> = Vec::new();
    for hit in words::hits(text, terms) {
        let start = text[..hit.start].chars().count();
        let end = text[..hit.end].chars().count();
        match highlights.last_mut() {
            Some(last) if start <= last.end => last.end = end.max(last.end),
            _ => highlights.push(Highlight { start, end }),
        }
    }
    highlights
}

/// One line of the text around `middle`.
pub(super) fn excerpt(text: &str, middle: Range<usize>) -> String {
    let start = middle.start - last_chars(&text[..middle.start], CHARS_BEFORE).len();
    let end = middle.end + first_chars(&text[middle.end..], CHARS_AFTER).len();
    let line = Vec::from_iter(text[start..end].split_whitespace()).join(" ");
    let opening = if start > 0 { "…" } else { "" };
    let closing = if end < text.len() { "…" } else { "" };
    format!("{opening}{line}{closing}")
}
