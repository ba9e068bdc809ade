use foldback_api::{create_project, list_projects};
use foldback_model::overview::Workspace;
use foldback_model::projects::{CreateProject, ListProjects, Project};
use foldback_model::{ApiResult, Choice};
use icondata_lu::LuFolder;
use leptos::prelude::*;

use crate::components::{
    Disclosure, Fields, Form, Heading, Input, TextArea, VisibilityChoice, empty, icon, keyed_rows,
    page_offset, pager, paging_limit, private_badge,
};
use crate::directory::Directory;
use crate::page::{Address, page};
use crate::screen::Then;

#[component]
pub fn ProjectListPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<Project>)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let limit = paging_limit();
    let offset = page_offset(&address)?;
    let projects = list_projects(ListProjects {
        company_id,
        include_archived: true,
        limit,
        offset,
        cursor: None,
    })
    .await?;
    Ok((workspace, projects))
}

fn view(workspace: &Workspace, mut projects: Vec<Project>, address: Address) -> AnyView {
    let company_id = workspace.company.id;
    let pager = pager(&mut projects, &address, ["Previous", "Next"]);
    let submit = move |fields: Fields| async move {
        let description = fields.option("Description")?;
        let visibility = fields.option("Visibility")?;
        let project = CreateProject {
            description,
            visibility,
            ..CreateProject::named(company_id, fields.get("Name")?)
        };
        Ok(Then::Go(format!(
            "/projects/{}",
            create_project(project).await?.id
        )))
    };
    let form = workspace.may_write().then(|| {
        view! {
            <Disclosure label="New project">
                <Form verb="Create project" submit>
                    <Input label="Name" />
                    <TextArea label="Description" placeholder="What it is for" />
                    <VisibilityChoice private_readers="You and the members you add. Every task in it is private." />
                </Form>
            </Disclosure>
        }
    });
    let rows = if projects.is_empty() {
        empty("No projects yet. A project groups tasks, and a private one decides who reads them.")
    } else {
        view! { <ul class="rows">{keyed_rows(projects, |project| project.id, row)}</ul> }.into_any()
    };
    view! {
        <Heading title="Projects" />
        {form}
        {rows}
        {pager}
    }
    .into_any()
}

fn row(project: Project) -> impl IntoView {
    let (state, about) = match (project.archived_at, project.is_personal()) {
        (Some(_), _) => ("Archived", project.description),
        (_, true) => (
            "Yours alone",
            Some("Your private tasks that have no other project".into()),
        ),
        _ => (project.status.label(), project.description),
    };
    view! {
        <li>
            <a class="row" href=format!("/projects/{}", project.id)>
                {icon(LuFolder)}
                <span class="truncate font-medium">{project.name}</span>
                {private_badge(project.visibility)}
                <span class="hint flex-1 truncate">{about}</span>
                <span class="badge">{state}</span>
            </a>
        </li>
    }
}
