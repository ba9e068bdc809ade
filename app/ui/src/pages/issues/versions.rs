//! A task's earlier titles and descriptions. They are loaded only while `?versions=` names a page of them.

use foldback_api::{list_description_revisions, update_issue};
use foldback_model::agents::RevisionNumber;
use foldback_model::issues::{DescriptionRevision, Issue, ListOnIssue, UpdateIssue};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, IssueId, Offset, Subject};
use leptos::prelude::*;

use super::document::revision_text;
use crate::components::{Button, Section, ago, keyed_rows, query_link};
use crate::directory::Directory;
use crate::page::Address;
use crate::screen::{Question, Then};

const PAGE_SIZE: u16 = 10;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Versions {
    page: u16,
    /// One more than a page shows, if another follows.
    revisions: Vec<DescriptionRevision>,
}

pub async fn load(id: IssueId, address: &Address) -> ApiResult<Option<Versions>> {
    let Some(page) = address.option::<u16>("versions")? else {
        return Ok(None);
    };
    let page = page.max(1);
    let request = ListOnIssue {
        offset: Some(Offset::clamped(i32::from(page - 1) * i32::from(PAGE_SIZE))),
        ..ListOnIssue::first(i32::from(PAGE_SIZE) + 1, id)
    };
    let revisions = list_description_revisions(request).await?;
    Ok(Some(Versions { page, revisions }))
}

/// Shows or hides the list.
pub fn toggle(issue: &Issue, is_shown: bool) -> Option<AnyView> {
    if is_shown {
        return Some(link(issue, "Hide earlier versions", None));
    }
    let was_edited = issue.description_revision > 1;
    was_edited.then(|| link(issue, "Earlier versions", Some(1)))
}

fn link(issue: &Issue, label: &'static str, page: Option<u16>) -> AnyView {
    let query = page
        .map(|page| format!("?versions={page}"))
        .unwrap_or_default();
    query_link(label, format!("/issues/{}{query}", issue.identifier))
}

pub fn view(workspace: &Workspace, issue: &Issue, versions: Versions) -> AnyView {
    let Versions {
        page,
        mut revisions,
    } = versions;
    let has_more = revisions.len() > PAGE_SIZE.into();
    revisions.truncate(PAGE_SIZE.into());
    let newer = (page > 1).then(|| link(issue, "Newer versions", Some(page - 1)));
    let older = has_more.then(|| link(issue, "Older versions", Some(page.saturating_add(1))));
    let list = if revisions.is_empty() {
        view! { <p class="text-soft">"There are no earlier versions that you can read."</p> }
            .into_any()
    } else {
        let rows = keyed_rows(
            revisions,
            |revision| revision.revision_number,
            |revision| row(workspace, issue, revision),
        );
        view! { <ol class="rows">{rows}</ol> }.into_any()
    };
    view! {
        <Section title="Earlier versions">
            {list} <div class="actions small empty:hidden">{newer} {older}</div>
        </Section>
    }
    .into_any()
}

fn row(workspace: &Workspace, issue: &Issue, revision: DescriptionRevision) -> AnyView {
    let number = revision.revision_number;
    let editor = revision
        .replaced_by_agent_id
        .map(Subject::Agent)
        .or(revision.replaced_by_user_id.clone().map(Subject::User));
    let by = editor.map(|editor| format!(" by {}", workspace.name_of(&editor)));
    let restore = workspace
        .may_write()
        .then(|| restore_button(issue, revision.clone()));
    let text = revision
        .description
        .unwrap_or("It had no description.".into());
    view! {
        <li aria-label=format!("Version {number}")>
            <details>
                <summary class="row cursor-pointer flex-wrap gap-y-0 hover:bg-shade">
                    <span class="font-semibold tabular-nums">{format!("#{number}")}</span>
                    <span class="min-w-40 flex-1 wrap-anywhere">{revision.title}</span>
                    <span class="hint">"Replaced " {ago(revision.replaced_at)} {by}</span>
                </summary>
                {revision_text(text, restore)}
            </details>
        </li>
    }
    .into_any()
}

fn restore_button(issue: &Issue, revision: DescriptionRevision) -> AnyView {
    let id = issue.id;
    let present = RevisionNumber::clamped(issue.description_revision);
    let question = Question {
        title: format!("Restore version {}?", revision.revision_number),
        text: "Everyone who can read this task will see that title and description. The present ones are kept as a version.".into(),
        verb: "Restore",
    };
    let action = move || {
        let title = revision.title.parse();
        let description = revision.description.as_deref().map(str::parse).transpose();
        async move {
            let title = title.map_err(|problem| ApiError::invalid("Title", problem))?;
            let description =
                description.map_err(|problem| ApiError::invalid("Description", problem))?;
            update_issue(UpdateIssue {
                title: Some(title),
                description: description.into(),
                expected_description_revision: Some(present),
                ..UpdateIssue::of(id)
            })
            .await?;
            Ok(Then::Refresh)
        }
    };
    view! {
        <Button class="justify-self-start" question action>
            "Restore this version"
        </Button>
    }
    .into_any()
}
