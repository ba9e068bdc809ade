//! Finding work by its words. Ranks, counts and snippets come only from what the caller reads.

mod backlog;
mod extract;
mod index;
mod named;
mod ranking;
mod snippets;
mod words;

use std::collections::BTreeMap;

pub(crate) use backlog::index_backlog;
pub use extract::extract;
use foldback_model::{
    ApiResult, Limit, Offset, ResultType, Search, SearchResult, SearchResults, SearchScope,
    SearchSort,
};
pub(crate) use index::{Matches, Plan, entry_words, index};

use crate::Caller;
use crate::access::Need;

const DEFAULT_LIMIT: i32 = 20;

/// A result that is yet to get its snippets.
struct Found {
    result: SearchResult,
    created_at: foldback_model::Time,
    /// The search entries to quote.
    source_ids: Vec<uuid::Uuid>,
}

pub async fn search(caller: &Caller, input: Search) -> ApiResult<SearchResults> {
    let member = caller.member(input.company_id, Need::Reader)?;
    let query = input.q.as_deref().unwrap_or_default().trim().to_owned();
    let terms = words::words(&query);
    let scope = input.scope.unwrap_or(SearchScope::All);
    if terms.is_empty() {
        return Ok(SearchResults {
            query,
            ..SearchResults::default()
        });
    }
    let tasks = async {
        match scope {
            SearchScope::Projects | SearchScope::Agents => Ok((Vec::new(), false)),
            _ => ranking::tasks(caller, &member, &input, &query).await,
        }
    };
    let ((mut found, truncated), named) = futures::try_join!(
        tasks,
        named::projects_and_agents(caller, &member, scope, &terms)
    )?;
    if input.status.is_empty() && input.priority.is_empty() && input.project_id.is_empty() {
        found.extend(named);
    }
    found.sort_by(|a, b| {
        let priority = |found: &Found| {
            found
                .result
                .issue
                .as_ref()
                .map(|issue| std::cmp::Reverse(issue.priority))
        };
        let first = match input.sort.unwrap_or(SearchSort::Relevance) {
            SearchSort::Relevance => b.result.score.cmp(&a.result.score),
            SearchSort::Priority => priority(b).cmp(&priority(a)),
            SearchSort::Created => b.created_at.cmp(&a.created_at),
            SearchSort::Updated => std::cmp::Ordering::Equal,
        };
        first.then((b.result.updated_at, b.result.id).cmp(&(a.result.updated_at, a.result.id)))
    });

    let tasks = || found.iter().filter_map(|found| found.result.issue.as_ref());
    let mut counts_by_type = tally(found.iter().map(|found| found.result.r#type));
    for kind in [ResultType::Issue, ResultType::Project, ResultType::Agent] {
        counts_by_type.entry(kind.to_string()).or_default();
    }
    let filter_option_counts = BTreeMap::from([
        ("status".into(), tally(tasks().map(|task| task.status))),
        ("priority".into(), tally(tasks().map(|task| task.priority))),
    ]);
    let offset = input.offset.map_or(0, Offset::get) as usize;
    let limit = input.limit.map_or(DEFAULT_LIMIT, Limit::get) as usize;
    let has_more = found.len() > offset + limit;
    let results = snippets::quote(
        caller,
        found.into_iter().skip(offset).take(limit).collect(),
        &terms,
    )
    .await?;
    Ok(SearchResults {
        query,
        results,
        counts_by_type,
        filter_option_counts,
        has_more,
        truncated,
    })
}

fn tally(values: impl Iterator<Item = impl ToString>) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value.to_string()).or_default() += 1);
    counts
}
