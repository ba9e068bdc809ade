//! Quotes the place in a text where a search's words are.

use std::ops::Range;

use foldback_model::{ApiError, ApiResult, Highlight, SearchResult, Snippet};
use futures::TryStreamExt;
use tokio::task::spawn_blocking;

use super::{Found, words};
use crate::{Caller, markdown};

const CHARS_BEFORE: usize = 50;
const CHARS_AFTER: usize = 150;
/// Cutting more than this into words would hold up other requests.
const LONG_BYTES: usize = 4 << 10;
const FIELDS: [&str; 4] = ["title", "description", "document", "comment"];

pub(super) async fn quote(
    caller: &Caller,
    mut page: Vec<Found>,
    terms: &[String],
) -> ApiResult<Vec<SearchResult>> {
    let source_ids: Vec<_> = page
        .iter()
        .flat_map(|found| &found.source_ids)
        .copied()
        .collect();
    let mut texts = sqlx::query!(
        r#"SELECT issue_id AS "issue_id!", field AS "field!", body AS "body!" FROM issue_texts WHERE source_id = ANY ($1)"#,
        &source_ids
    )
    .fetch(caller.pool());
    while let Some(text) = texts.try_next().await? {
        if let Some(found) = page
            .iter_mut()
            .find(|found| found.result.id == text.issue_id)
        {
            let (is_long, terms) = (text.body.len() > LONG_BYTES, terms.to_vec());
            let quote = move || {
                let readable = Some(&text.body)
                    .filter(|_| text.field != "title")
                    .map(|body| markdown::plain(body));
                // The words may be in a link's address only.
                readable
                    .iter()
                    .chain([&text.body])
                    .find_map(|body| snippet(&text.field, body, &terms))
            };
            found.result.snippets.extend(if is_long {
                spawn_blocking(quote).await.map_err(ApiError::internal)?
            } else {
                quote()
            });
        }
    }
    let finish = |Found { mut result, .. }| {
        if result.issue.is_some() {
            result
                .snippets
                .sort_by_key(|snippet| FIELDS.iter().position(|field| *field == snippet.field));
            result
                .matched_fields
                .extend(result.snippets.iter().map(|snippet| snippet.field.clone()));
            result.snippet = result
                .snippets
                .iter()
                .find(|snippet| snippet.field != "title")
                .map(|snippet| snippet.text.clone());
        }
        result
    };
    Ok(page.into_iter().map(finish).collect())
}

/// A title is quoted whole.
pub(super) fn snippet(field: &str, text: &str, terms: &[String]) -> Option<Snippet> {
    let first = words::hits(text, terms).next()?;
    let text = if field == "title" {
        text.into()
    } else {
        excerpt(text, first.start..first.start)
    };
    let mut highlights: Vec<Highlight> = Vec::new();
    for hit in words::hits(&text, terms) {
        let [start, end] = [hit.start, hit.end].map(|offset| text[..offset].chars().count());
        match highlights.last_mut() {
            Some(last) if start <= last.end => last.end = end.max(last.end),
            _ => highlights.push(Highlight { start, end }),
        }
    }
    Some(Snippet {
        field: field.into(),
        text,
        highlights,
    })
}

/// One line of the text around `middle`.
pub(super) fn excerpt(text: &str, middle: Range<usize>) -> String {
    let start = text[..middle.start]
        .char_indices()
        .rev()
        .nth(CHARS_BEFORE - 1)
        .map_or(0, |(start, _)| start);
    let end = text[middle.end..]
        .char_indices()
        .nth(CHARS_AFTER)
        .map_or(text.len(), |(end, _)| middle.end + end);
    let ellipsis = |cut: bool| if cut { "…" } else { "" };
    let line = text[start..end]
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    format!(
        "{}{line}{}",
        ellipsis(start > 0),
        ellipsis(end < text.len())
    )
}
