//! One document of a task, with its revisions.

use foldback_api::{
    delete_document, get_document, get_issue, list_document_revisions, put_document,
    restore_document_revision,
};
use foldback_model::issues::{
    DeleteDocument, Document, DocumentKey, DocumentRevision, GetDocument, GetIssue, Issue,
    IssueDetail, ListDocumentRevisions, PutDocument, RestoreDocumentRevision,
};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, IssueRef, Subject};
use leptos::prelude::*;

use crate::components::{
    Button, Disclosure, Fields, Form, Heading, Input, Pinned, Section, TextArea, ago, keyed_rows,
    page_offset, pager, paging_limit, private_badge,
};
use crate::directory::Directory;
use crate::page::{Address, page, workspace_of};
use crate::screen::{Question, Then};

type Data = (IssueDetail, DocumentKey, Document, Vec<DocumentRevision>);

#[component]
pub fn DocumentPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let detail = get_issue(GetIssue::of(address.segment("id", "Task")?)).await?;
    let issue = &detail.issue;
    let (id, key): (IssueRef, DocumentKey) = (issue.id.into(), address.segment("key", "Document")?);
    let revisions = ListDocumentRevisions {
        id: id.clone(),
        key: key.clone(),
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    let document = GetDocument {
        id,
        key: key.clone(),
        html: true,
    };
    let (workspace, document, revisions) = futures::try_join!(
        workspace_of(issue.company_id),
        get_document(document),
        list_document_revisions(revisions)
    )?;
    Ok((workspace, (detail, key, document, revisions)))
}

fn view(
    workspace: &Workspace,
    (detail, key, document, mut revisions): Data,
    address: Address,
) -> AnyView {
    let issue = detail.issue;
    let is_own = revisions
        .iter()
        .all(|revision| revision.created_by_user_id.as_ref() == Some(&workspace.user.id));
    let pager = pager(&mut revisions, &address, ["Newer", "Older"]);
    let task = format!("/issues/{}", issue.identifier);
    let writes = workspace.may_write();
    let title = document.summary.title.clone().unwrap_or(key.to_string());
    let badge = private_badge(issue.visibility);
    let entries = keyed_rows(
        revisions,
        |revision| revision.id,
        |revision| entry(workspace, &document, &key, revision),
    );
    let editor = writes.then(|| editor(&document, key.clone()));
    let may_delete = writes && (is_own || detail.can_manage);
    let delete = may_delete.then(|| delete_button(&issue, key.clone()));
    view! {
        <div class="grid grid-cols-1 gap-1">
            <a class="justify-self-start text-soft wrap-anywhere hover:text-ink" href=task>
                {format!("{} {}", issue.identifier, issue.title)}
            </a>
            <Heading title>{badge}</Heading>
        </div>
        <div class="split">
            <div class="grid grid-cols-1 gap-4">
                <article class="prose" inner_html=document.body_html.unwrap_or_default() />
                {editor}
            </div>
            <aside class="grid grid-cols-1 gap-5">
                <Section title="Revisions">
                    <ol class="rows">{entries}</ol>
                    {pager}
                </Section>
                {delete}
            </aside>
        </div>
    }
    .into_any()
}

fn editor(document: &Document, key: DocumentKey) -> AnyView {
    let id = document.summary.issue_id;
    let version = document.summary.latest_revision_id.to_string();
    let title = document.summary.title.clone().unwrap_or_default();
    let body = document.body.clone();
    let submit = move |fields: Fields| {
        let key = key.clone();
        async move {
            let title = fields.option("Title")?;
            let body = fields.get("Text")?;
            let change_summary = fields.option("What changed")?;
            put_document(PutDocument {
                id: id.into(),
                key,
                format: None,
                title,
                body,
                change_summary,
                base_revision_id: fields.option("Version")?,
            })
            .await
            .map(|_| Then::Refresh)
        }
    };
    view! {
        <Disclosure label="Edit">
            <Form verb="Save" submit>
                <Input label="Title" value=title optional=true />
                <TextArea label="Text" value=body images=true />
                <Pinned version />
                <Input label="What changed" placeholder="Optional" optional=true />
            </Form>
        </Disclosure>
    }
    .into_any()
}

fn entry(
    workspace: &Workspace,
    document: &Document,
    key: &DocumentKey,
    revision: DocumentRevision,
) -> AnyView {
    let number = revision.revision_number;
    let author = Subject::either(
        revision.created_by_user_id.as_deref(),
        revision.created_by_agent_id,
    );
    let restore = (workspace.may_write() && number != document.summary.latest_revision_number)
        .then(|| {
            let target = RestoreDocumentRevision {
                id: document.summary.issue_id.into(),
                key: key.clone(),
                revision_id: revision.id,
            };
            let action = move || {
                let target = target.clone();
                async move {
                    restore_document_revision(target)
                        .await
                        .map(|_| Then::Refresh)
                }
            };
            view! { <Button action>"Restore as a new revision"</Button> }.into_any()
        });
    view! {
        <li aria-label=format!("Revision {number}")>
            <details>
                <summary class="row cursor-pointer flex-wrap gap-y-0 hover:bg-shade">
                    <span class="font-semibold tabular-nums">{format!("#{number}")}</span>
                    <span class="flex-1 truncate">
                        {author.map(|author| workspace.name_of(&author))}
                    </span>
                    <span class="hint">{ago(revision.created_at)}</span>
                    {revision
                        .change_summary
                        .map(|summary| {
                            view! { <span class="hint w-full wrap-anywhere">{summary}</span> }
                        })}
                </summary>
                {revision_text(revision.body, restore)}
            </details>
        </li>
    }
    .into_any()
}

/// What the row of a revision opens to, for a document or a description.
pub(super) fn revision_text(text: String, restore: Option<AnyView>) -> AnyView {
    view! {
        <div class="grid grid-cols-1 gap-2 border-t bg-shade p-3">
            <p class="max-h-72 overflow-y-auto font-mono text-xs whitespace-pre-wrap wrap-anywhere">
                {text}
            </p>
            {restore}
        </div>
    }
    .into_any()
}

fn delete_button(issue: &Issue, key: DocumentKey) -> AnyView {
    let target = DeleteDocument {
        id: issue.id.into(),
        key,
    };
    let task = format!("/issues/{}", issue.identifier);
    let text = "All its revisions go with it. This cannot be undone.".into();
    let question = Question {
        title: "Delete this document?".into(),
        text,
        verb: "Delete",
    };
    let action = move || {
        let target = target.clone();
        let task = task.clone();
        async move { delete_document(target).await.map(|_| Then::Go(task)) }
    };
    view! {
        <Button class="danger justify-self-start" question action>
            "Delete document"
        </Button>
    }
    .into_any()
}
