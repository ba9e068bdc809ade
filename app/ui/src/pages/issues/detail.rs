//! One task: its text and all that hangs off it, beside its properties and its sharing.

use foldback_api::{delete_issue, get_issue_page, update_issue};
use foldback_model::ApiResult;
use foldback_model::agents::RevisionNumber;
use foldback_model::approvals::Approval;
use foldback_model::costs::IssueCost;
use foldback_model::issue_views::{GetIssuePage, IssuePageData};
use foldback_model::issues::{Issue, IssueDetail, UpdateIssue};
use foldback_model::overview::Workspace;
use icondata_lu::{LuChevronRight, LuPlus};
use leptos::prelude::*;

use super::relations::RelatedPage;
use super::versions::{self, Versions};
use super::{
    approvals, attachments, documents, interactions, properties, publications, relations, runs,
    sharing, thread, tree_control, work_products,
};
use crate::components::{
    Button, Disclosure, Fields, Form, Heading, Input, Pinned, Section, TextArea, icon, issue_rows,
    page_offset, pager, paging_limit, private_badge,
};
use crate::directory::Directory;
use crate::page::{Address, page, workspace_of};
use crate::screen::{Question, Then};

type Data = (IssuePageData, OnRequest);

/// What is loaded only while the address asks for it.
#[derive(serde::Serialize, serde::Deserialize)]
struct OnRequest {
    versions: Option<Versions>,
    related: Option<RelatedPage>,
    linkable: Option<Vec<Approval>>,
    cost: Option<IssueCost>,
}

#[component]
pub fn IssuePage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let request = GetIssuePage {
        id: address.segment("id", "Task")?,
        limit: paging_limit(),
        offset: page_offset(&address)?,
    };
    let data = get_issue_page(request).await?;
    let issue = &data.detail.issue;
    let (workspace, versions, related, linkable, cost) = futures::try_join!(
        workspace_of(issue.company_id),
        versions::load(issue.id, &address),
        relations::load(issue.id, &address),
        approvals::load_linkable(issue.company_id, &address),
        runs::load_cost(issue.id, &address),
    )?;
    let on_request = OnRequest {
        versions,
        related,
        linkable,
        cost,
    };
    Ok((workspace, (data, on_request)))
}

fn view(workspace: &Workspace, (data, on_request): Data, address: Address) -> AnyView {
    let OnRequest {
        versions,
        related,
        linkable,
        cost,
    } = on_request;
    let IssuePageData {
        detail,
        mut comments,
        sharing,
        ..
    } = data;
    let issue = &detail.issue;
    let pager = pager(
        &mut comments,
        &address,
        ["Later comments", "Earlier comments"],
    );
    let sendable = publications::subjects(&comments, &data.runs);
    let title = issue.title.clone();
    let badge = private_badge(issue.visibility);
    let description = detail
        .description_html
        .clone()
        .filter(|html| !html.is_empty());
    view! {
        <div class="split" data-task-page="">
            <div class="grid grid-cols-1 gap-7">
                <div class="grid grid-cols-1 gap-3">
                    {breadcrumb(workspace, &detail)} <Heading title>{badge}</Heading>
                    {tree_control::banner(&detail)}
                    {description.map(|html| view! { <div class="prose" inner_html=html /> })}
                    <div class="actions small empty:hidden" data-editor="">
                        {workspace.may_write().then(|| editor(issue))}
                        {versions::toggle(issue, versions.is_some())}
                    </div>
                </div>
                {versions.map(|versions| versions::view(workspace, issue, versions))}
                {interactions::view(workspace, data.interactions)}
                <div class="briefs small">
                    {subtask_list(workspace, issue, data.subtasks)}
                    {documents::view(workspace, &detail)}
                    {attachments::view(workspace, &detail, data.attachments)}
                    {work_products::view(workspace, &detail)}
                    {relations::view(workspace, &detail, related, &address)}
                    {approvals::view(workspace, issue, data.approvals, linkable, &address)}
                    {runs::view(workspace, issue, data.runs, cost.or(data.cost), &address)}
                    {publications::view(
                        workspace,
                        issue,
                        sendable,
                        &data.receivers,
                        data.publications,
                    )}
                </div>
                {thread::view(workspace, issue, sharing.as_ref(), comments, pager)}
            </div>
            <aside class="grid grid-cols-1 gap-5">
                {properties::view(workspace, &detail)} {sharing::view(workspace, issue, sharing)}
                <div class="actions small">
                    <a
                        class="button"
                        href=format!("{}?task={}", workspace.path("activity"), issue.identifier)
                    >
                        "History"
                    </a>
                    {workspace.may_write().then(|| tree_control::view(&detail))}
                    {detail.can_manage.then(|| delete_button(workspace, issue))}
                </div>
            </aside>
        </div>
    }
    .into_any()
}

fn breadcrumb(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let root = match &detail.project {
        Some(project) => (format!("/projects/{}", project.id), project.name.clone()),
        None => (workspace.path("issues"), "Tasks".into()),
    };
    let ancestors = detail
        .ancestors
        .iter()
        .rev()
        .map(|above| (format!("/issues/{}", above.identifier), above.title.clone()));
    let crumb = |(href, text): (String, String)| {
        view! {
            <a class="max-w-48 truncate hover:text-ink" href=href>
                {text}
            </a>
            {icon(LuChevronRight)}
        }
    };
    view! {
        <nav aria-label="Breadcrumb" class="flex flex-wrap items-center gap-1 text-soft">
            {[root].into_iter().chain(ancestors).map(crumb).collect_view()}
            <span class="font-medium text-ink">{detail.issue.identifier.clone()}</span>
        </nav>
    }
    .into_any()
}

fn editor(issue: &Issue) -> AnyView {
    let id = issue.id;
    let title = issue.title.clone();
    let description = issue.description.clone().unwrap_or_default();
    let version = issue.description_revision.to_string();
    let submit = move |fields: Fields| async move {
        update_issue(UpdateIssue {
            title: Some(fields.get("Title")?),
            description: fields.option("Description")?.into(),
            expected_description_revision: Some(RevisionNumber::clamped(fields.get("Version")?)),
            ..UpdateIssue::of(id)
        })
        .await
        .map(|_| Then::Refresh)
    };
    view! {
        <Disclosure label="Edit">
            <Form verb="Save" submit>
                <Input label="Title" value=title />
                <TextArea label="Description" value=description images=true />
                <Pinned version />
            </Form>
        </Disclosure>
    }
    .into_any()
}

fn subtask_list(workspace: &Workspace, issue: &Issue, subtasks: Vec<Issue>) -> AnyView {
    let link = |section| format!("{}?parent={}", workspace.path(section), issue.identifier);
    let all = paging_limit()
        .is_some_and(|limit| subtasks.len() as i32 == limit.get())
        .then(|| link("issues"));
    let add = workspace.may_write().then(|| link("issues/new"));
    let rows = (!subtasks.is_empty()).then(|| issue_rows(workspace, subtasks));
    if rows.is_none() && add.is_none() {
        return ().into_any();
    }
    view! {
        <Section title="Subtasks">
            {rows}
            <div class="flex gap-2">
                {add
                    .map(|href| {
                        view! {
                            <a class="button" href=href>
                                {icon(LuPlus)}
                                "Add subtask"
                            </a>
                        }
                    })}
                {all
                    .map(|href| {
                        view! {
                            <a class="button" href=href>
                                "Show all"
                            </a>
                        }
                    })}
            </div>
        </Section>
    }
    .into_any()
}

fn delete_button(workspace: &Workspace, issue: &Issue) -> AnyView {
    let id = issue.id;
    let list = workspace.path("issues");
    let text = "Its comments, documents and files go with it. This cannot be undone.".into();
    let question = Question {
        title: format!("Delete {}?", issue.identifier),
        text,
        verb: "Delete",
    };
    let action = move || {
        let list = list.clone();
        async move { delete_issue(id.into()).await.map(|_| Then::Go(list)) }
    };
    view! {
        <Button class="danger" question action>
            "Delete task"
        </Button>
    }
    .into_any()
}
