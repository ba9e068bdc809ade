//! The form that edits a document. What is typed is kept in the tab until it is saved or discarded.

use foldback_api::{get_document, put_document};
use foldback_model::issues::{Document, DocumentKey, GetDocument, PutDocument};
use foldback_model::{ApiError, ApiResult, DocumentRevisionId, ErrorCode};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::DocumentData;
use crate::components::sharing::unreached_mentions;
use crate::components::{Field, Form, Section, TextInput};
use crate::data::{Query, use_save};
use crate::editor::{MarkdownEditor, Uploads};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

const CONFLICT: &str = "Someone changed this while you typed. Their version is below. Save again to replace it; it stays among the revisions.";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Edit {
    /// The revision that it started from.
    base_id: DocumentRevisionId,
    title: String,
    pub text: String,
    summary: String,
}

impl Edit {
    pub fn of(document: &Document) -> Self {
        Self {
            base_id: document.summary.latest_revision_id,
            title: document.summary.title.clone().unwrap_or_default(),
            text: document.body.clone(),
            summary: String::new(),
        }
    }
}

#[derive(Clone, Copy)]
struct EditFields {
    title: Field,
    text: Field,
    summary: Field,
    /// The revision that a save may replace. It moves on only when a refusal has told the author of a newer one.
    base_id: RwSignal<DocumentRevisionId>,
}

impl EditFields {
    fn holding(edit: Edit) -> Self {
        Self {
            title: Field::holding("Title", edit.title),
            text: Field::holding("Text", edit.text),
            summary: Field::holding("What changed", edit.summary),
            base_id: RwSignal::new(edit.base_id),
        }
    }

    fn edit(self) -> Edit {
        Edit {
            base_id: self.base_id.get(),
            title: self.title.text.get(),
            text: self.text.text.get(),
            summary: self.summary.text.get(),
        }
    }

    /// Returns the new revision, and the text as it was sent.
    async fn save(
        self,
        document: Document,
        key: DocumentKey,
        uploads: Uploads,
    ) -> ApiResult<(DocumentRevisionId, String)> {
        let title = self.title.optional()?;
        let change_summary = self.summary.optional()?;
        let base_id = self.base_id.get_untracked();
        let sent = uploads.finish().await?;
        let body = sent.parse();
        let request = PutDocument {
            id: document.summary.issue_id.into(),
            key,
            format: None,
            title,
            body: body.map_err(|problem| ApiError::invalid(self.text.label, problem))?,
            change_summary,
            base_revision_id: Some(base_id),
        };
        match save_document(request).await {
            Ok(revision_id) => Ok((revision_id, sent)),
            Err(error) => Err(self.note_conflict(error)),
        }
    }

    fn note_conflict(self, error: ApiError) -> ApiError {
        if error.code != ErrorCode::StaleRevision {
            return error;
        }
        let latest_id = error
            .details
            .and_then(|details| details["currentRevisionId"].as_str()?.parse().ok());
        let Some(latest_id) = latest_id else {
            return error
                .code
                .because("Someone deleted this document while you typed.");
        };
        self.base_id.try_set(latest_id);
        error.code.because(CONFLICT)
    }
}

#[component]
pub fn EditForm(
    start: Edit,
    document: Signal<Document>,
    key: DocumentKey,
    draft_key: StoredValue<String>,
    query: Query<DocumentData>,
    on_close: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    // Any other revision is someone else's.
    let own_id = RwSignal::new(start.base_id);
    let untouched = Edit::of(&document.read_untracked());
    let fields = EditFields::holding(start);
    let uploads = Uploads::new(fields.text.text);
    let is_changed = Memo::new(move |_| fields.edit() != untouched);
    Effect::new(move || {
        let edit = fields.edit();
        if is_changed.get() {
            store.save_draft(&draft_key.read_value(), &edit);
        } else {
            store.discard_draft(&draft_key.read_value());
        }
    });

    let save = use_save(move |_| {
        let saving = fields.save(document.get_untracked(), key.clone(), uploads);
        let draft_key = draft_key.get_value();
        async move {
            let (revision_id, sent) = saving.await.inspect_err(|_| query.refresh_soon())?;
            store.discard_draft(&draft_key);
            query.refresh().await;
            let typed = fields.text.text.try_get_untracked();
            if typed.is_some_and(|typed| typed != sent) {
                // What was typed during the save stays in the form, as an edit of the new revision.
                fields.base_id.set(revision_id);
                own_id.set(revision_id);
            } else {
                on_close.try_run(());
            }
            Ok(())
        }
    });
    let cancel = Callback::new(move |()| {
        let is_changed = is_changed.get_untracked();
        let draft_key = draft_key.get_value();
        spawn_local(async move {
            let question = Question::new("Discard your changes?", "Discard").dangerous();
            if !is_changed || overlays.confirm(question).await {
                store.discard_draft(&draft_key);
                on_close.try_run(());
            }
        });
    });
    let is_overtaken =
        move || !save.is_pending() && document.read().summary.latest_revision_id != own_id.get();
    view! {
        <Form save verb="Save" cancel>
            <TextInput field=fields.title optional=true />
            <MarkdownEditor
                label=fields.text.label
                text=fields.text.text
                uploads
                autofocus=true
                class="min-h-64"
            />
            {unreached_mentions(
                document.read_untracked().summary.issue_id,
                fields.text.text.into(),
            )}
            <TextInput field=fields.summary placeholder="Optional" optional=true />
        </Form>
        <Show when=is_overtaken>
            <Section title="Their version" hint="It was saved after you began.">
                <article
                    class="prose card bg-shade p-4"
                    inner_html=move || document.read().body_html.clone()
                />
            </Section>
        </Show>
    }
}

/// Returns the new revision. A save whose reply was lost is refused as stale when it is tried again. That is no
/// failure if the document already says what was sent.
pub async fn save_document(request: PutDocument) -> ApiResult<DocumentRevisionId> {
    let refusal = match put_document(request.clone()).await {
        Err(error) if error.code == ErrorCode::StaleRevision => error,
        other => return Ok(other?.summary.latest_revision_id),
    };
    let lookup = GetDocument {
        id: request.id,
        key: request.key,
        html: false,
    };
    let Ok(stored) = get_document(lookup).await else {
        return Err(refusal);
    };
    let has_title =
        request.title.is_none() || stored.summary.title.as_deref() == request.title.as_deref();
    if has_title && stored.body == *request.body {
        Ok(stored.summary.latest_revision_id)
    } else {
        Err(refusal)
    }
}
