//! The page of one document.

mod editing;
mod revisions;

use foldback_api::{delete_document, get_document, get_issue, list_document_revisions};
use foldback_model::issues::{
    DeleteDocument, Document, DocumentKey, DocumentRevision, GetDocument, GetIssue, Issue,
    ListDocumentRevisions,
};
use foldback_model::{Action, ApiResult, IssueRef, Subject};
use icondata_lu::{LuPencil, LuTrash2};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

pub use editing::save_document;

use super::documents::name_of;
use super::pages::Page;
use crate::address::{use_navigator, use_segment};
use crate::components::{
    Ago, Button, Crumb, Icon, Menu, MenuItem, PageBody, PageTitle, Person, PrivateBadge, TopBar,
};
use crate::data::{Change, Loaded, Query, on_change, part, use_command, use_query};
use crate::overlays::use_overlays;
use crate::pages::bin::offer_restore;
use crate::shell::use_shortcut;
use crate::store::{Session, use_store};
use editing::{Edit, EditForm};
use revisions::Revisions;

const REVISIONS_SHOWN: i32 = 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct DocumentData {
    task: Issue,
    can_manage: bool,
    key: DocumentKey,
    document: Document,
    revisions: Vec<DocumentRevision>,
    has_more_revisions: bool,
}

shows!(DocumentData: task, document, revisions);

#[component]
pub fn DocumentPage() -> impl IntoView {
    let id = use_segment::<IssueRef>("id", "Task");
    let key = use_segment::<DocumentKey>("key", "Document");
    let segments =
        ["id", "key"].map(|name| use_segment::<String>(name, "Document").unwrap_or_default());
    let draft_key = StoredValue::new(format!("document {}", segments.join(" ").to_lowercase()));
    let page = RwSignal::new(Page::first(REVISIONS_SHOWN));
    let query = use_query(
        move || page.get(),
        move |_, page| load(id.clone(), key.clone(), page),
    )
    .refresh_on(is_affected);
    // A query that has failed asks no rule.
    on_change(move |change| {
        if change.action() == Some(Action::DocumentUndeleted) && query.error().is_some() {
            query.refresh_soon();
        }
    });
    view! {
        <Loaded query children=move |data| view! { <DocumentView data query page draft_key /> } />
        <Show when=move || query.error().is_some_and(|error| error.status() == 404)>
            <UnsavedEdit draft_key />
        </Show>
    }
}

async fn load(
    id: ApiResult<IssueRef>,
    key: ApiResult<DocumentKey>,
    page: Page,
) -> ApiResult<DocumentData> {
    let detail = get_issue(GetIssue::of(id?)).await?;
    let key = key?;
    let document = GetDocument {
        id: detail.issue.id.into(),
        key: key.clone(),
        html: true,
    };
    let revisions = ListDocumentRevisions {
        id: detail.issue.id.into(),
        key: key.clone(),
        limit: page.limit(),
        offset: page.offset(),
        cursor: None,
    };
    let (document, revisions) =
        futures::try_join!(get_document(document), list_document_revisions(revisions))?;
    let (revisions, has_more_revisions) = page.cut(revisions);
    Ok(DocumentData {
        task: detail.issue,
        can_manage: detail.can_manage,
        key,
        document,
        revisions,
        has_more_revisions,
    })
}

fn is_affected(change: &Change, data: &DocumentData) -> bool {
    let is_about_a_document = matches!(
        change.action(),
        Some(Action::DocumentUpdated | Action::DocumentDeleted)
    );
    is_about_a_document && change.task_id() == Some(data.task.id)
}

#[component]
fn DocumentView(
    data: Signal<DocumentData>,
    query: Query<DocumentData>,
    page: RwSignal<Page>,
    draft_key: StoredValue<String>,
) -> impl IntoView {
    let store = use_store();
    let document = part(data, |data| data.document.clone());
    let name = part(document, |document| name_of(&document.summary));
    let task = store.follow(data.read_untracked().task.clone());
    let task_path = format!("/issues/{}", task.read_untracked().identifier);

    // What the form starts with, while it is open.
    let edit = RwSignal::new(None::<Edit>);
    Effect::new(move || edit.set(store.draft(&draft_key.read_value())));
    let may_start = move || store.may_write() && edit.read().is_none();
    let start = move || {
        let may_start = untrack(may_start);
        if may_start {
            edit.set(Some(Edit::of(&document.read_untracked())));
        }
        may_start
    };
    use_shortcut("e", start);
    let form = move || {
        let start = edit.get()?;
        let key = data.read_untracked().key.clone();
        let on_close = Callback::new(move |()| edit.set(None));
        Some(view! { <EditForm start document key draft_key query on_close /> })
    };
    view! {
        <PageTitle title=name />
        <TopBar>
            <Crumb href=task_path>
                {move || format!("{} {}", task.read().identifier, task.read().title)}
            </Crumb>
            <span class="font-medium">"Document"</span>
            <Show when=move || task.read().visibility.is_private()>
                <PrivateBadge />
            </Show>
            <div class="ml-auto flex items-center gap-1">
                <Show when=may_start>
                    <Button on:click=move |_| _ = start()>
                        <Icon glyph=LuPencil class="size-3.5" />
                        "Edit"
                    </Button>
                </Show>
                <DocumentMenu data />
            </div>
        </TopBar>
        <PageBody class="max-w-3xl">
            <div class="grid grid-cols-1 gap-2">
                <h1 class="text-2xl">{name}</h1>
                {move || byline(&document.read())}
            </div>
            {form}
            <Show when=move || edit.read().is_none()>
                <article class="prose" inner_html=move || document.read().body_html.clone() />
            </Show>
            <Revisions data query page />
        </PageBody>
    }
}

fn byline(document: &Document) -> impl IntoView + use<> {
    let summary = &document.summary;
    let author = Subject::either(
        summary.updated_by_user_id.as_deref(),
        summary.updated_by_agent_id,
    );
    let time = summary.updated_at;
    let author = author.map(|subject| {
        view! {
            <Person subject />
            <span>"·"</span>
        }
    });
    view! {
        <p class="flex flex-wrap items-center gap-x-1.5 text-soft">
            {author} <span>{format!("Revision {}", summary.latest_revision_number)}</span>
            <span>"·"</span> <Ago time />
        </p>
    }
}

#[component]
fn DocumentMenu(data: Signal<DocumentData>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let may_delete = move || {
        let data = data.read();
        let me = Some(store.me().id());
        // The server also checks the revisions on other pages.
        let is_own = data
            .revisions
            .iter()
            .all(|revision| revision.created_by_user_id == me);
        store.may_write() && (is_own || data.can_manage)
    };
    let delete = use_command(move |_| {
        let DocumentData {
            task,
            key,
            document,
            ..
        } = data.get_untracked();
        let page = location().pathname();
        async move {
            let id = task.id.into();
            delete_document(DeleteDocument { id, key }).await?;
            let text = format!("Deleted {}.", name_of(&document.summary));
            offer_restore(
                overlays,
                text,
                vec![document.summary.id.uuid().into()],
                None,
            );
            if location().pathname() == page {
                navigator.go(&format!("/issues/{}", task.identifier));
            }
            Ok(())
        }
    });
    view! {
        <Show when=may_delete>
            <Menu label="Document actions">
                <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                    "Delete document"
                </MenuItem>
            </Menu>
        </Show>
    }
}

/// What was being typed into a document that has gone, so that its author can copy it.
#[component]
fn UnsavedEdit(draft_key: StoredValue<String>) -> impl IntoView {
    let store = use_store();
    let text = RwSignal::new(None::<String>);
    Effect::new(move || {
        if store.session() == Session::Active {
            text.set(
                store
                    .draft::<Edit>(&draft_key.read_value())
                    .map(|edit| edit.text),
            );
        }
    });
    let discard = move |_| {
        store.discard_draft(&draft_key.read_value());
        text.set(None);
    };
    view! {
        <Show when=move || text.read().is_some()>
            <section
                aria-label="Your unsaved text"
                class="page-body narrow justify-items-start gap-2.5"
            >
                <h2>"Your unsaved text"</h2>
                <p class="card w-full bg-shade p-3 whitespace-pre-wrap wrap-anywhere">
                    {move || text.get()}
                </p>
                <Button on:click=discard>"Discard"</Button>
            </section>
        </Show>
    }
}
