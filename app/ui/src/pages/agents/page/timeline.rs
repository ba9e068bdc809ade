//! An agent's revisions, newest first, and the words that describe one.

use foldback_model::agents::{ConfigRevision, RevisionSource};
use foldback_model::{Choice, Subject};
use leptos::prelude::*;

use super::Page;
use super::data::AgentTab;
use crate::address::use_parameter;
use crate::components::fields::{field_name, field_order};
use crate::components::{Ago, Avatar, Name, Pager, Rows};
use crate::data::part;

#[component]
pub(super) fn Timeline(page: Page) -> impl IntoView {
    let revisions = part(page.data, |data| data.revisions.clone());
    let children = move |revision: Signal<ConfigRevision>| view! { <Entry page revision /> };
    view! {
        <section
            aria-label="History"
            class="relative max-h-64 overflow-y-auto max-lg:rounded-lg max-lg:border max-lg:p-1 lg:sticky lg:top-16 lg:-ml-2 lg:max-h-[calc(100dvh-5rem)]"
        >
            <ol class="timeline">
                <Rows each=revisions key=|revision| revision.id children />
            </ol>
            <Pager has_more=part(page.data, |data| data.has_more) />
        </section>
    }
}

#[component]
fn Entry(page: Page, revision: Signal<ConfigRevision>) -> impl IntoView {
    // Only its reason can change, when access to the run that gave it does.
    let first = revision.get_untracked();
    let number = first.revision_number;
    let page_number = use_parameter("page");
    let href = move || {
        let link = format!("{}&to={number}", page.link(AgentTab::History));
        match page_number.get().parse::<u16>() {
            Ok(page_number) => format!("{link}&page={page_number}"),
            Err(_) => link,
        }
    };
    let is_shown = part(page.data, move |data| {
        data.comparison
            .as_ref()
            .is_some_and(|shown| shown.diff.to == number)
    });
    let is_in_use = move || page.agent.read().revision_number == number;
    let reason = move || {
        let reason = revision.get().reason?;
        Some(view! { <q class="line-clamp-2 text-soft wrap-anywhere">{reason}</q> })
    };
    view! {
        <li aria-label=format!("Revision {number}")>
            <a href=href data-noscroll="" aria-current=move || is_shown.get().then_some("true")>
                <span class="number">{number}</span>
                <span class="grid grid-cols-1 gap-1 pt-0.5">
                    <span class="flex items-start gap-2">
                        <span class="line-clamp-2 flex-1 font-medium wrap-anywhere">
                            {summary(&first)}
                        </span>
                        <Show when=is_in_use>
                            <span class="badge good">"In use"</span>
                        </Show>
                    </span>
                    {reason}
                    <span class="hint">{byline(&first)}</span>
                </span>
            </a>
        </li>
    }
}

/// What the revision did, in a few words.
pub(super) fn summary(revision: &ConfigRevision) -> String {
    match (revision.source, revision.rolled_back_from_revision_number) {
        (RevisionSource::Rollback, Some(restored)) => format!("Rolled back to revision {restored}"),
        (RevisionSource::Patch, _) => changed_fields(revision),
        (source, _) => source.label().into(),
    }
}

fn changed_fields(revision: &ConfigRevision) -> String {
    let split = |path: &String| Vec::from_iter(path.split('.').map(String::from));
    let mut paths = Vec::from_iter(revision.changed_paths.iter().map(split));
    paths.sort_by_cached_key(|path| field_order(path));
    let names = Vec::from_iter(paths.iter().take(2).map(|path| field_name(path)));
    match paths.len() {
        0 => "Edited".into(),
        1 | 2 => format!("Changed {}", names.join(" and ")),
        count => format!("Changed {} and {} more", names[0], count - 1),
    }
}

/// Who made it, for whom, and when.
pub(super) fn byline(revision: &ConfigRevision) -> AnyView {
    let author = Subject::either(
        revision.created_by_user_id.as_deref(),
        revision.created_by_agent_id,
    );
    let author = author.map(|subject| {
        let pictured = subject.clone();
        view! {
            <Avatar subject=pictured size="small mr-1.5 -mt-0.5" />
            <Name subject />
        }
    });
    let acts_for = revision.on_behalf_of_user_id.clone().map(|id| {
        view! {
            " for "
            <Name subject=Subject::User(id) />
        }
    });
    let separator = author.is_some().then_some(" · ");
    let time = revision.created_at;
    view! {
        {author}
        {acts_for}
        {separator}
        <Ago time />
    }
    .into_any()
}
