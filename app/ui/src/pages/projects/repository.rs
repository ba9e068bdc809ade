//! The button that names a project's Git repository, and opens its settings.

use foldback_api::get_repository;
use foldback_model::overview::ProjectProgress;
use foldback_model::repositories::Repository;
use icondata_lu::LuGitBranch;
use leptos::prelude::*;

use super::repository_form::RepositorySettings;
use crate::components::{Dialog, Icon};
use crate::data::{Loaded, Query, Records, Shows, use_query};
use crate::lazy::on_demand;
use crate::store::use_store;

pub(super) type RepositoryQuery = Query<Option<Repository>>;

impl Shows for Repository {
    fn shows(&self, records: &mut Records) {
        records.watch(self.project_id);
    }
}

#[component]
pub(super) fn RepositoryButton(data: Signal<ProjectProgress>) -> impl IntoView {
    let store = use_store();
    let id = data.read_untracked().project.id;
    let query = use_query(|| (), move |_, ()| get_repository(id.into()))
        .refresh_on(move |change, _| change.changed_record() == Some(id.uuid()));
    let is_open = RwSignal::new(false);
    let close = Callback::new(move |()| is_open.set(false));
    let button = move || {
        let may_connect = data.read().can_manage && store.may_write();
        match query.get() {
            Some(Some(repository)) => Some(short_name(&repository.url).to_owned()),
            Some(None) if may_connect => Some("Connect repository".to_owned()),
            // The dialog says what went wrong, and tries again.
            None if query.error().is_some() => Some("Repository".to_owned()),
            _ => None,
        }
    };
    let label = Memo::new(move |_| button());
    let has_failed = move || {
        let repository = query.get().flatten();
        repository.is_some_and(|repository| repository.fetch_error.is_some())
    };
    view! {
        <Show when=move || label.read().is_some()>
            <button type="button" class="chip" on:click=move |_| is_open.set(true)>
                <Icon glyph=LuGitBranch class="text-soft" />
                <span class="truncate">{move || label.get()}</span>
                {move || {
                    has_failed().then(|| view! { <span class="text-bad">"Fetch failed"</span> })
                }}
            </button>
        </Show>
        <Dialog open=is_open on_close=close title="Repository" class="wide">
            {settings(data, query, close)}
        </Dialog>
    }
}

on_demand!(
    fn settings(data: Signal<ProjectProgress>, query: RepositoryQuery, close: Callback<()>) {
        let children = move |repository: Signal<Option<Repository>>| {
            view! { <RepositorySettings data repository query close /> }
        };
        view! { <Loaded query inline=true children /> }
    }
);

/// `https://example.com/acme/site.git` reads "site".
fn short_name(url: &str) -> &str {
    let path = url.trim_end_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    let path = path.trim_end_matches('/');
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_is_named_by_the_end_of_its_address() {
        for url in [
            "https://example.com/acme/site.git",
            "https://example.com/acme/site/",
            "/srv/git/site/.git",
        ] {
            assert_eq!(short_name(url), "site");
        }
    }
}
