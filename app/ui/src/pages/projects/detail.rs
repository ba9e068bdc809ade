use chrono::Utc;
use foldback_api::{
    delete_project, get_project, list_issues, list_project_members, update_project,
};
use foldback_model::issues::{Issue, IssueQuery};
use foldback_model::overview::Workspace;
use foldback_model::projects::{Project, ProjectMember, ProjectPath, ProjectStatus, UpdateProject};
use foldback_model::{ApiResult, Moment};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::sharing;
use crate::components::{
    Button, Disclosure, Fields, Form, Heading, Input, Select, TextArea, empty, icon, issue_rows,
    page_offset, pager, paging_limit, private_badge,
};
use crate::directory::{Directory, options_of};
use crate::page::{Address, page, workspace_of};
use crate::screen::{Question, Then};

type Data = (Project, Vec<Issue>, Vec<ProjectMember>);

#[component]
pub fn ProjectPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let project = get_project(ProjectPath {
        id: address.segment("id", "Project")?,
        company_id: None,
    })
    .await?;
    let company_id = project.company_id;
    let limit = paging_limit();
    let offset = page_offset(&address)?;
    let tasks = IssueQuery {
        project_id: vec![project.id],
        limit,
        offset,
        ..IssueQuery::of(company_id)
    };
    let (workspace, issues, members) = futures::try_join!(
        workspace_of(company_id),
        list_issues(tasks),
        list_project_members(project.id.into())
    )?;
    Ok((workspace, (project, issues, members)))
}

fn view(workspace: &Workspace, (project, mut issues, members): Data, address: Address) -> AnyView {
    let pager = pager(&mut issues, &address, ["Previous", "Next"]);
    let rows = if issues.is_empty() {
        empty("No tasks that you can read.")
    } else {
        issue_rows(workspace, issues)
    };
    let manages = workspace
        .projects
        .iter()
        .any(|entry| entry.id == project.id && entry.managed);
    let new_task = workspace
        .may_write()
        .then(|| format!("{}?project={}", workspace.path("issues/new"), project.id));
    let title = project.name.clone();
    let badge = private_badge(project.visibility);
    let archived = project
        .archived_at
        .map(|_| view! { <span class="badge">"Archived"</span> });
    view! {
        <Heading title>
            {archived} {badge}
            {new_task
                .map(|href| {
                    view! {
                        <a class="button primary" href=href>
                            {icon(LuPlus)}
                            "New task"
                        </a>
                    }
                })}
        </Heading>
        <div class="split">
            <div class="grid grid-cols-1 gap-4">
                {project
                    .description
                    .clone()
                    .map(|text| view! { <p class="whitespace-pre-line wrap-anywhere">{text}</p> })}
                {workspace.may_write().then(|| editor(&project))} {rows} {pager}
            </div>
            <aside class="grid grid-cols-1 gap-5">
                {sharing::view(workspace, &project, members, manages)}
                {(manages && !project.is_personal()).then(|| retirement(workspace, &project))}
            </aside>
        </div>
    }
    .into_any()
}

fn editor(project: &Project) -> AnyView {
    let Project {
        id,
        name,
        description,
        status,
        ..
    } = project.clone();
    let submit = move |fields: Fields| async move {
        let name = fields.get("Name")?;
        let description = fields.option("Description")?;
        let status = fields.option("Status")?;
        let update = UpdateProject {
            name: Some(name),
            description: description.into(),
            status,
            ..UpdateProject::of(id)
        };
        update_project(update).await.map(|_| Then::Refresh)
    };
    view! {
        <Disclosure label="Edit">
            <Form verb="Save" submit>
                <Input label="Name" value=name />
                <TextArea
                    label="Description"
                    placeholder="What it is for"
                    value=description.unwrap_or_default()
                />
                <Select
                    label="Status"
                    options={options_of::<ProjectStatus>()}
                    value=status.to_string()
                />
            </Form>
        </Disclosure>
    }
    .into_any()
}

fn retirement(workspace: &Workspace, project: &Project) -> AnyView {
    let id = project.id;
    let archived = project.archived_at.is_some();
    let list = workspace.path("projects");
    let archive = move || async move {
        let archived_at = (!archived).then(|| Moment(Utc::now())).into();
        update_project(UpdateProject {
            archived_at,
            ..UpdateProject::of(id)
        })
        .await
        .map(|_| Then::Refresh)
    };
    let delete = move || {
        let list = list.clone();
        async move { delete_project(id.into()).await.map(|_| Then::Go(list)) }
    };
    let question = Question {
        title: format!("Delete {}?", project.name),
        text: "This cannot be undone.".into(),
        verb: "Delete",
    };
    view! {
        <div class="flex gap-2">
            <Button action=archive>{if archived { "Unarchive" } else { "Archive" }}</Button>
            <Button class="danger" question action=delete>
                "Delete project"
            </Button>
        </div>
    }
    .into_any()
}
