//! The new-task form.

use foldback_api::{create_issue, get_issue};
use foldback_model::companies::Role;
use foldback_model::issues::{CreateIssue, GetIssue, IssueDetail, Priority, Visibility};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, CompanyId, IssueId, Patch, ProjectId, Subject};
use leptos::prelude::*;

use crate::components::{
    Fields, Form, Heading, Input, Select, TextArea, VisibilityChoice, steering_warning,
};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::page::{Address, page, require_role};
use crate::screen::{Question, Screen, Then, screen};

#[component]
pub fn NewIssuePage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Option<IssueDetail>)> {
    let workspace = require_role(address.workspace().await?, Role::Member)?;
    let parent = match address.option("parent")? {
        Some(id) => Some(get_issue(GetIssue::of(id)).await?),
        None => None,
    };
    Ok((workspace, parent))
}

fn view(workspace: &Workspace, parent: Option<IssueDetail>, address: Address) -> AnyView {
    let company_id = workspace.company.id;
    let parent_id = parent.as_ref().map(|parent| parent.issue.id);
    let screen = screen();
    let under_private = parent
        .as_ref()
        .is_some_and(|parent| parent.issue.visibility.is_private());
    let submit = move |fields: Fields| async move {
        if !trusts_assignee(screen, &fields, under_private).await? {
            return Ok(Then::Stay);
        }
        create(fields, company_id, parent_id).await
    };
    let privacy = if under_private {
        view! {
            <p class="notice">
                "Its parent is private, so it is private too. Whoever reads the parent will read it."
            </p>
        }.into_any()
    } else {
        view! {
            <VisibilityChoice private_readers="You, its assignee and those you share it with. Not even admins." />
        }
            .into_any()
    };
    let under = parent.map(|IssueDetail { issue, .. }| {
        let href = format!("/issues/{}", issue.identifier);
        view! {
            <p class="text-soft">
                "Under " <a class="link" href=href>
                    {issue.identifier}
                    " "
                    {issue.title}
                </a>
            </p>
        }
    });
    let assignees = or_none("Nobody", workspace.subject_options(None, |_| true));
    let project_id: Option<ProjectId> = address.text("project").parse().ok();
    let project = project_id.map(|id| id.to_string()).unwrap_or_default();
    let projects = or_none(
        if parent_id.is_some() {
            "Same as the parent"
        } else {
            "None"
        },
        workspace.project_options(project_id),
    );
    view! {
        <div class="grid max-w-2xl grid-cols-1 gap-4">
            <Heading title=if parent_id.is_some() { "New subtask" } else { "New task" } />
            {under}
            <Form verb="Create task" submit>
                <Input label="Title" autofocus=true />
                <TextArea label="Description" images=true />
                <div class="grid gap-4 sm:grid-cols-3">
                    <Select
                        label="Priority"
                        options={options_of::<Priority>()}
                        value=Priority::Medium.to_string()
                    />
                    <Select label="Assignee" options=assignees />
                    <Select label="Project" options=projects value=project />
                </div>
                {privacy}
                <p class="hint -mt-2">
                    "A task in a private project is always private, and the project's members read it."
                </p>
            </Form>
        </div>
    }
    .into_any()
}

/// Asks before a private task goes to an agent that someone else has configured.
async fn trusts_assignee(screen: Screen, fields: &Fields, under_private: bool) -> ApiResult<bool> {
    let assignee = parse_subject(&fields.text("Assignee"));
    let Some(agent_id) = assignee.and_then(|assignee| assignee.agent_id()) else {
        return Ok(true);
    };
    let project_id = fields.option::<ProjectId>("Project")?;
    let projects = screen
        .workspace
        .get_value()
        .map(|workspace| workspace.projects);
    let in_private_project = projects
        .iter()
        .flatten()
        .any(|project| Some(project.id) == project_id && project.visibility.is_private());
    let chosen_private = fields.option("Visibility")? == Some(Visibility::Private);
    if !(under_private || in_private_project || chosen_private) {
        return Ok(true);
    }
    let Some(text) = steering_warning(screen, agent_id, None).await? else {
        return Ok(true);
    };
    let question = Question {
        title: format!(
            "Give this private task to {}?",
            screen.name_of(&Subject::Agent(agent_id))
        ),
        text,
        verb: "Assign",
    };
    Ok(screen.confirm(question).await)
}

async fn create(
    fields: Fields,
    company_id: CompanyId,
    parent_id: Option<IssueId>,
) -> ApiResult<Then> {
    let assignee = parse_subject(&fields.text("Assignee"));
    let created = create_issue(CreateIssue {
        description: fields.option("Description")?,
        priority: fields.option("Priority")?,
        // "Open" is left unsaid, so that a private project can overrule it.
        visibility: fields
            .option::<Visibility>("Visibility")?
            .filter(|visibility| visibility.is_private()),
        parent_id: parent_id.map(Into::into),
        project_id: fields.option("Project")?.map_or(Patch::Keep, Patch::Set),
        assignee_user_id: assignee
            .as_ref()
            .and_then(|subject| subject.user_id()?.parse().ok()),
        assignee_agent_id: assignee.as_ref().and_then(Subject::agent_id),
        ..CreateIssue::titled(company_id, fields.get("Title")?)
    })
    .await?;
    Ok(Then::Go(format!("/issues/{}", created.issue.identifier)))
}
