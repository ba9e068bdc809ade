//! One result of a search, with the words that matched marked.

use foldback_model::Choice;
use foldback_model::search::{ResultType, SearchResult, SearchResults, Snippet};
use icondata_lu::{LuBot, LuBox, LuMessageCircle};
use leptos::prelude::*;

use crate::components::{Ago, Icon, PrivateBadge, StatusIcon};
use crate::data::{Records, Shows};

shows!(SearchResults: results);

impl Shows for SearchResult {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
    }
}

#[component]
pub(super) fn ResultRow(result: Signal<SearchResult>) -> impl IntoView {
    view! {
        <li class="border-b">
            <a
                class="row grid grid-cols-1 gap-1 px-4 py-2.5 md:px-5"
                href=move || result.get().href
            >
                {move || content(result.get())}
            </a>
        </li>
    }
}

fn content(result: SearchResult) -> impl IntoView {
    let task = result.issue.as_ref();
    let sign = match (task, result.r#type) {
        (Some(task), _) => view! { <StatusIcon status=task.status /> }.into_any(),
        (None, ResultType::Agent) => view! { <Icon glyph=LuBot class="text-soft" /> }.into_any(),
        (None, ResultType::Conversation) => {
            view! { <Icon glyph=LuMessageCircle class="text-soft" /> }.into_any()
        }
        (None, _) => view! { <Icon glyph=LuBox class="text-soft" /> }.into_any(),
    };
    let label = task.map_or(result.r#type.label().into(), |task| task.identifier.clone());
    let is_private = result.r#type == ResultType::Conversation
        || task.is_some_and(|task| task.visibility.is_private());
    let (mut titles, quotes): (Vec<_>, Vec<_>) = result
        .snippets
        .into_iter()
        .partition(|snippet| snippet.field == "title");
    let title = titles.pop().map_or_else(|| result.title.into_any(), marked);
    let quote = |snippet: Snippet| {
        let place = snippet.field.clone();
        view! {
            <span class="line-clamp-2 pl-7 text-soft wrap-anywhere">
                <span class="badge mr-2 capitalize">{place}</span>
                {marked(snippet)}
            </span>
        }
    };
    view! {
        <span class="flex items-center gap-3">
            {sign} <span class="hint min-w-12 shrink-0">{label}</span>
            <span class="min-w-0 font-medium wrap-anywhere md:truncate">{title}</span>
            {is_private.then(|| view! { <PrivateBadge compact=true /> })}
            <span class="hint ml-auto shrink-0 max-sm:hidden">
                <Ago time=result.updated_at />
            </span>
        </span>
        {quotes.into_iter().map(quote).collect_view()}
    }
}

fn marked(snippet: Snippet) -> AnyView {
    let mut chars = snippet.text.chars();
    let mut done = 0;
    let mut parts = Vec::new();
    for highlight in snippet.highlights {
        let before = String::from_iter(chars.by_ref().take(highlight.start - done));
        let hit = String::from_iter(chars.by_ref().take(highlight.end - highlight.start));
        parts.push(view! {
            {non_empty(before)}
            <mark class="rounded-sm bg-accent-wash text-accent">{hit}</mark>
        });
        done = highlight.end;
    }
    (parts, non_empty(chars.collect())).into_any()
}

/// The server renders an empty text as a space.
fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
