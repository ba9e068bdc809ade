//! Ranked search.

use foldback_api::search;
use foldback_model::overview::Workspace;
use foldback_model::search::{
    Search, SearchResult, SearchResults, SearchScope, SearchSort, Snippet,
};
use foldback_model::{ApiResult, Choice};
use leptos::prelude::*;

use crate::components::{
    Filters, Heading, ago, empty, keyed_rows, page_offset, pager, paging_limit, private_badge,
    status_mark,
};
use crate::directory::{Directory, options_of};
use crate::page::{Address, page};

#[component]
pub fn SearchPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, SearchResults)> {
    let workspace = address.workspace().await?;
    let found = search(Search {
        q: address.option("q")?,
        scope: address.option("scope")?,
        sort: address.option("sort")?,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        ..Search::of(workspace.company.id)
    });
    Ok((workspace, found.await?))
}

fn view(workspace: &Workspace, mut found: SearchResults, address: Address) -> AnyView {
    let pager = pager(&mut found.results, &address, ["Previous", "Next"]);
    let filters = Filters {
        path: workspace.path("search"),
        address: &address,
    };
    let total: usize = found.counts_by_type.values().sum();
    let count =
        (total > 0).then(|| format!("{total}{} found", if found.truncated { "+" } else { "" }));
    let rows = match (found.query.is_empty(), found.results.is_empty()) {
        (true, _) => empty(
            "Search titles, descriptions, comments, documents and file names. You find only what you can read.",
        ),
        (_, true) => empty("Nothing that you can read holds these words."),
        _ => view! {
            <ol aria-label="Results" class="rows">
                {keyed_rows(found.results, |result| result.id, row)}
            </ol>
        }
        .into_any(),
    };
    view! {
        <Heading title="Search">
            <span class="text-soft">{count}</span>
        </Heading>
        <div role="search" class="filters">
            {filters.text("q", "Search", "Words or an identifier, then Enter")}
            {filters.picker("scope", "Scope", options_of::<SearchScope>())}
            {filters.picker("sort", "Order", options_of::<SearchSort>())}
        </div>
        {rows}
        {pager}
    }
    .into_any()
}

fn row(result: SearchResult) -> impl IntoView {
    let (titles, quotes): (Vec<_>, Vec<_>) = result
        .snippets
        .iter()
        .partition(|snippet| snippet.field == "title");
    let quote = |snippet: &Snippet| {
        view! {
            <span class="line-clamp-2 text-soft wrap-anywhere">
                <span class="hint mr-2 capitalize">{snippet.field.clone()}</span>
                {marked(snippet)}
            </span>
        }
    };
    let label = result
        .issue
        .as_ref()
        .map_or(result.r#type.label().into(), |task| task.identifier.clone());
    view! {
        <li>
            <a class="row grid grid-cols-1 gap-1 py-2.5" href=result.href>
                <span class="flex items-center gap-3">
                    <span class="min-w-13 shrink-0 text-xs text-soft tabular-nums">{label}</span>
                    {result.issue.as_ref().map(|task| status_mark(task.status))}
                    <span class="truncate font-medium">
                        {titles.first().map_or(result.title.into_any(), |title| marked(title))}
                    </span>
                    {result.issue.as_ref().and_then(|task| private_badge(task.visibility))}
                    <span class="hint ml-auto max-sm:hidden">{ago(result.updated_at)}</span>
                </span>
                {quotes.into_iter().map(quote).collect_view()}
            </a>
        </li>
    }
}

fn marked(
    Snippet {
        text, highlights, ..
    }: &Snippet,
) -> AnyView {
    let mut chars = text.chars();
    let mut done = 0;
    let mut parts = Vec::new();
    for highlight in highlights {
        let [before, hit] = [highlight.start - done, highlight.end - highlight.start]
            .map(|count| String::from_iter(chars.by_ref().take(count)));
        parts.push(view! {
            {(!before.is_empty()).then_some(before)}
            <mark class="rounded-sm bg-accent-wash text-accent">{hit}</mark>
        });
        done = highlight.end;
    }
    (
        parts,
        Some(String::from_iter(chars)).filter(|rest| !rest.is_empty()),
    )
        .into_any()
}
