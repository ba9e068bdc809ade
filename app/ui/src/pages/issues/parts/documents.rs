//! The list of a task's documents, and the form that adds one.

use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{DocumentSummary, PutDocument};
use foldback_model::{ApiError, ErrorCode};
use icondata_lu::LuFileText;
use leptos::prelude::*;

use super::document::save_document;
use crate::components::sharing::unreached_mentions;
use crate::components::{Ago, Field, Form, Icon, Rows, Section, TextInput};
use crate::data::{part, use_save};
use crate::dom;
use crate::editor::{MarkdownEditor, Uploads};
use crate::store::{keep_draft, use_store};

/// Leaves room in a key for a number at its end.
const MAX_STEM_CHARS: usize = 50;

#[component]
pub fn Documents(sections: Signal<TaskSections>) -> impl IntoView {
    let documents = part(sections, |sections| {
        sections.detail.document_summaries.clone()
    });
    let task = StoredValue::new(sections.read_untracked().detail.issue.identifier.clone());
    view! {
        <Show when=move || !documents.read().is_empty()>
            <Section title="Documents">
                <ul class="rows">
                    <Rows each=documents key=|document| document.id let:document>
                        <DocumentRow task=task.get_value() document />
                    </Rows>
                </ul>
            </Section>
        </Show>
    }
}

#[component]
fn DocumentRow(task: String, document: Signal<DocumentSummary>) -> impl IntoView {
    let href = format!("/issues/{task}/documents/{}", document.read_untracked().key);
    view! {
        <li>
            <a class="row" href=href>
                <Icon glyph=LuFileText class="text-soft" />
                <span class="min-w-0 grow font-medium wrap-anywhere">
                    {move || name_of(&document.read())}
                </span>
                <span class="hint shrink-0">
                    <span class="max-sm:hidden">
                        {move || format!("Revision {} · ", document.read().latest_revision_number)}
                    </span>
                    <Ago time=part(document, |document| document.updated_at) />
                </span>
            </a>
        </li>
    }
}

pub fn name_of(document: &DocumentSummary) -> String {
    document.title.as_ref().unwrap_or(&document.key).clone()
}

#[component]
pub fn NewDocumentForm(
    sections: Signal<TaskSections>,
    on_saved: Callback<()>,
    cancel: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let id = sections.read_untracked().detail.issue.id;
    let title = Field::new("Document title");
    let key = Field::new("Short name");
    let text = Field::new("Text");
    let uploads = Uploads::new(text.text);
    let draft_key = move |field: Field| format!("new document {id} {}", field.label);
    for field in [title, key, text] {
        keep_draft(draft_key(field), field.text);
    }

    let save = use_save(move |_| async move {
        // Written into its field, so that a retry cannot make a second document under the next free name.
        if key.text.read_untracked().trim().is_empty() {
            let documents = sections.read_untracked().detail.document_summaries.clone();
            let taken = Vec::from_iter(documents.iter().map(|document| document.key.as_str()));
            key.text
                .set(free_key(&dom::folded(&title.text.get_untracked()), &taken));
        }
        let parsed_key = key.parse()?;
        let parsed_title = title.optional()?;
        let body = uploads.finish().await?.parse();
        let document = PutDocument {
            id: id.into(),
            key: parsed_key,
            format: None,
            title: parsed_title,
            body: body.map_err(|problem| ApiError::invalid(text.label, problem))?,
            change_summary: None,
            base_revision_id: None,
        };
        save_document(document)
            .await
            .map_err(|error| match error.code {
                ErrorCode::StaleRevision => {
                    ApiError::invalid(key.label, "belongs to another document of this task")
                }
                _ => error,
            })?;
        for field in [title, key, text] {
            store.discard_draft(&draft_key(field));
        }
        on_saved.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Create document" cancel>
            <TextInput field=title optional=true autofocus=true />
            <MarkdownEditor
                label=text.label
                text=text.text
                uploads
                class="min-h-40"
                placeholder="Write in Markdown…"
            />
            {unreached_mentions(id, text.text.into())}
            <TextInput
                field=key
                optional=true
                placeholder="Made from the title"
                hint="Links and agents use it. Agents read the one named plan with the task."
            />
        </Form>
    }
}

/// A key from the words of a title in lower case, which no other document has.
fn free_key(title: &str, taken: &[&str]) -> String {
    let words = title
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let mut stem = Vec::from_iter(words).join("-");
    stem.truncate(MAX_STEM_CHARS);
    if stem.is_empty() {
        stem = "document".into();
    }
    let mut key = stem.clone();
    let mut number = 1;
    while taken.contains(&key.as_str()) {
        number += 1;
        key = format!("{stem}-{number}");
    }
    key
}

#[cfg(test)]
mod tests {
    use super::free_key;

    #[test]
    fn any_title_gives_a_key_that_is_free() {
        assert_eq!(free_key("the plan: q3!", &[]), "the-plan-q3");
        assert_eq!(free_key("plan", &["plan", "plan-2"]), "plan-3");
        assert_eq!(free_key("買収", &["document"]), "document-2");
    }
}
