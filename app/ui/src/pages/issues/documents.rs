//! The list of a task's documents.

use foldback_api::put_document;
use foldback_model::issues::{DocumentSummary, IssueDetail, PutDocument};
use foldback_model::overview::Workspace;
use icondata_lu::LuScrollText;
use leptos::prelude::*;

use crate::components::{
    Disclosure, Fields, Form, Input, Section, TextArea, ago, icon, keyed_rows,
};
use crate::directory::Directory;
use crate::screen::Then;

pub fn view(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let id = detail.issue.id;
    let documents = &detail.document_summaries;
    if documents.is_empty() && !workspace.may_write() {
        return ().into_any();
    }
    let row = |document: &DocumentSummary| {
        let href = format!(
            "/issues/{}/documents/{}",
            detail.issue.identifier, document.key
        );
        view! {
            <li>
                <a class="row" href=href>
                    {icon(LuScrollText)}
                    <span class="grow truncate font-medium">
                        {document.title.clone().unwrap_or(document.key.clone())}
                    </span>
                    <span class="hint shrink-0">
                        {format!("Revision {} · ", document.latest_revision_number)}
                        {ago(document.updated_at)}
                    </span>
                </a>
            </li>
        }
    };
    let rows = (!documents.is_empty()).then(
        || view! { <ul class="rows">{keyed_rows(documents, |document| document.id, row)}</ul> },
    );
    let submit = move |fields: Fields| async move {
        let key = fields.get("Key")?;
        let title = fields.option("Document title")?;
        let body = fields.get("Text")?;
        let document = PutDocument {
            id: id.into(),
            key,
            format: None,
            title,
            body,
            change_summary: None,
            base_revision_id: None,
        };
        put_document(document).await.map(|_| Then::Refresh)
    };
    let form = workspace.may_write().then(|| {
        view! {
            <Disclosure label="New document">
                <Form verb="Create document" submit>
                    <div class="grid gap-4 sm:grid-cols-2">
                        <Input label="Document title" optional=true />
                        <Input label="Key" placeholder="Its name in links, such as plan" />
                    </div>
                    <TextArea label="Text" images=true />
                </Form>
            </Disclosure>
        }
    });
    view! { <Section title="Documents">{rows} {form}</Section> }.into_any()
}
