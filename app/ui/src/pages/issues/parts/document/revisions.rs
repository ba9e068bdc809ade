//! The revisions of a document.

use foldback_api::restore_document_revision;
use foldback_model::issues::{DocumentKey, DocumentRevision, RestoreDocumentRevision};
use foldback_model::{IssueId, Subject};
use leptos::prelude::*;

use super::DocumentData;
use crate::components::{ActionButton, Ago, Person, Section};
use crate::data::{Query, Records, Shows, part, use_command};
use crate::overlays::use_overlays;
use crate::pages::issues::parts::pages::{Page, PageButtons};
use crate::pages::issues::parts::revision::RevisionRow;
use crate::store::use_store;

impl Shows for DocumentRevision {
    fn shows(&self, records: &mut Records) {
        records.name(&self.created_by_user_id, self.created_by_agent_id);
    }
}

#[component]
pub fn Revisions(
    data: Signal<DocumentData>,
    query: Query<DocumentData>,
    page: RwSignal<Page>,
) -> impl IntoView {
    let id = data.read_untracked().task.id;
    let key = data.read_untracked().key.clone();
    let latest = part(data, |data| data.document.summary.latest_revision_number);
    let has_more = part(data, |data| data.has_more_revisions);
    let row = move |revision| view! { <Revision id key=key.clone() revision latest query /> };
    view! {
        <Section title="Revisions">
            <ol class="rows">
                <For
                    each=move || data.read().revisions.clone()
                    key=|revision| revision.id
                    children=row
                />
            </ol>
            <div class="flex gap-2 empty:hidden">
                <PageButtons page has_more back="Newer" forward="Older" />
            </div>
        </Section>
    }
}

#[component]
fn Revision(
    id: IssueId,
    key: DocumentKey,
    revision: DocumentRevision,
    latest: Signal<i32>,
    query: Query<DocumentData>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let number = revision.revision_number;
    let target = RestoreDocumentRevision {
        id: id.into(),
        key,
        revision_id: revision.id,
    };
    let restore = use_command(move |_| {
        let target = target.clone();
        async move {
            restore_document_revision(target).await?;
            query.refresh().await;
            overlays.say(format!("Restored revision {number}"));
            Ok(())
        }
    });
    let button = move || {
        view! {
            <Show when=move || store.may_write() && number != latest.get()>
                <ActionButton action=restore class="small">
                    "Restore as a new revision"
                </ActionButton>
            </Show>
        }
    };
    let author = Subject::either(
        revision.created_by_user_id.as_deref(),
        revision.created_by_agent_id,
    );
    view! {
        <RevisionRow noun="Revision" number text=revision.body restore=button>
            <span class="min-w-0 font-medium">
                {author.map(|subject| view! { <Person subject /> })}
            </span>
            <span class="min-w-0 grow text-soft wrap-anywhere">{revision.change_summary}</span>
            <span class="hint">
                <Ago time=revision.created_at />
            </span>
        </RevisionRow>
    }
}
