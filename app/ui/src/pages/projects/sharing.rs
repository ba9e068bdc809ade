//! A project's sharing panel.

use foldback_api::{
    add_project_member, preview_project_access, remove_project_member, update_project,
};
use foldback_model::issues::Visibility;
use foldback_model::oversight::{NewGrant, PreviewProjectAccess};
use foldback_model::overview::Workspace;
use foldback_model::projects::{
    AddProjectMember, Project, ProjectMember, RemoveProjectMember, UpdateProject,
};
use foldback_model::{ApiResult, ProjectId, Subject};
use leptos::prelude::*;

use crate::components::{
    Button, Ending, Reader, Reason, Scope, add_reader, audience_panel, confirm_change,
    confirm_ending, confirm_with_extra, reader_list, removal_form, restore_hidden,
};
use crate::directory::Directory;
use crate::screen::{Question, Screen, Then, screen};

pub fn view(
    workspace: &Workspace,
    project: &Project,
    members: Vec<ProjectMember>,
    manages: bool,
) -> AnyView {
    let id = project.id;
    let private = project.visibility.is_private();
    let changeable = manages && !project.is_personal();
    let summary = match (private, project.is_personal()) {
        (false, _) => format!(
            "Everyone in {} can read this project.",
            workspace.company.name
        ),
        (true, false) => "Only these can read this project. They read its tasks too.".into(),
        (true, true) => {
            "A personal project takes no members and cannot be opened. Share its tasks one by one."
                .into()
        }
    };
    let readers: Vec<_> = members
        .iter()
        .filter_map(|member| reader(project, member, changeable))
        .collect();
    let present: Vec<_> = readers
        .iter()
        .map(|reader| reader.subject.clone())
        .collect();
    let preview = move |grant| {
        preview_project_access(PreviewProjectAccess {
            grant: Some(grant),
            ..PreviewProjectAccess::of(id)
        })
    };
    let add = move |NewGrant {
                        subject_type,
                        subject_id,
                        ..
                    }| async move {
        add_project_member(AddProjectMember {
            id: id.into(),
            company_id: None,
            subject_type,
            subject_id,
        })
        .await
        .map(drop)
    };
    let is_removable = |subject: &Subject| !project.is_owned_by(&subject.id());
    let content = view! {
        {private.then(|| reader_list(workspace, readers))}
        {(private && changeable)
            .then(|| add_reader(workspace, &present, Scope::Project(id), preview, add))}
        {(private && manages).then(|| removal_form(workspace, Scope::Project(id), is_removable))}
        {changeable.then(|| flip_button(workspace, project, &present))}
    };
    audience_panel(project.visibility, summary, content.into_any())
}

fn reader(project: &Project, member: &ProjectMember, changeable: bool) -> Option<Reader> {
    let subject = Subject::parse(member.subject_type, &member.subject_id.parse().ok()?).ok()?;
    let owns = project.is_owned_by(&member.subject_id);
    let end = (changeable && !owns).then(|| remove_button(project.id, member, subject.clone()));
    let suspended = member.suspended.then(|| {
        let href = format!("/agents/{}", member.subject_id);
        view! {
            " · "
            <span class="text-bad">"suspended, because the agent was changed. "</span>
            <a class="link" href=href>
                "Review the change"
            </a>
        }
    });
    let role = if owns { "Owner" } else { "Project member" };
    Some(Reader {
        subject,
        reasons: vec![Reason {
            id: member.id,
            text: (role, suspended).into_any(),
            end,
        }],
    })
}

fn remove_button(id: ProjectId, member: &ProjectMember, subject: Subject) -> AnyView {
    let screen = screen();
    let member_id = member.id;
    let name = &member.subject_display_name;
    let question = Question {
        title: format!("Remove {name} from this project?"),
        text: format!(
            "{name} keeps only the tasks that they own, were assigned, or that are shared with them."
        ),
        verb: "Remove",
    };
    let action = move || {
        let question = question.clone();
        let subject = subject.clone();
        async move {
            let preview = PreviewProjectAccess {
                remove_member_id: Some(member_id),
                ..PreviewProjectAccess::of(id)
            };
            let change = preview_project_access(preview).await?;
            let ending =
                confirm_ending(screen, question, change, Scope::Project(id), &subject).await?;
            if matches!(ending, Ending::OneReason) {
                remove_project_member(RemoveProjectMember {
                    id: id.into(),
                    company_id: None,
                    member_id,
                })
                .await?;
            }
            Ok(Then::Refresh)
        }
    };
    let label = format!("Remove {name}");
    view! {
        <Button class="quiet" label action>
            "Remove"
        </Button>
    }
    .into_any()
}

fn flip_button(workspace: &Workspace, project: &Project, members: &[Subject]) -> AnyView {
    let (visibility, question) = if project.visibility.is_private() {
        let text = "Everyone in the company will see the project. The tasks in it stay private, unless you open them too, \
                    and its members lose the access that came from it.";
        (
            Visibility::Open,
            Question {
                title: format!("Publish {}?", project.name),
                text: text.into(),
                verb: "Publish",
            },
        )
    } else {
        let names: Vec<_> = members
            .iter()
            .map(|member| workspace.name_of(member))
            .collect();
        let warning = if members.contains(&workspace.me()) {
            ""
        } else {
            "\n\nYou are not a member, so you will lose access yourself."
        };
        let text = format!(
            "Every task in it turns private. Its members will be: {}.{warning}",
            names.join(", ")
        );
        (
            Visibility::Private,
            Question {
                title: format!("Make {} private?", project.name),
                text,
                verb: "Make private",
            },
        )
    };
    let screen = screen();
    let id = project.id;
    let verb = question.verb;
    let action = move || flip_if_confirmed(screen, question.clone(), id, visibility);
    view! {
        <div>
            <Button action>{verb}</Button>
        </div>
    }
    .into_any()
}

async fn flip_if_confirmed(
    screen: Screen,
    question: Question,
    id: ProjectId,
    visibility: Visibility,
) -> ApiResult<Then> {
    let preview = |restore_hidden| {
        preview_project_access(PreviewProjectAccess {
            visibility: Some(visibility),
            restore_hidden,
            ..PreviewProjectAccess::of(id)
        })
    };
    let answer = if visibility.is_private() {
        let confirmed = confirm_change(screen, question, preview(None).await?).await;
        confirmed.then_some(false)
    } else {
        let (alone, with_hidden) = futures::try_join!(preview(None), preview(Some(true)))?;
        confirm_with_extra(screen, question, alone, restore_hidden(with_hidden)).await
    };
    if let Some(restores) = answer {
        update_project(UpdateProject {
            visibility: Some(visibility),
            restore_hidden: restores.then_some(true),
            ..UpdateProject::of(id)
        })
        .await?;
    }
    Ok(Then::Refresh)
}
