//! A project's sharing panel.

use foldback_api::{
    add_project_member, preview_project_access, remove_project_member, update_project,
};
use foldback_model::{
    AddProjectMember, ApiResult, NewGrant, PreviewProjectAccess, Project, ProjectMember,
    RemoveProjectMember, Subject, UpdateProject, Visibility, Workspace,
};
use leptos::prelude::*;

use crate::components::{
    Button, Reader, Reason, add_reader, audience_panel, confirm_change, reader_list,
};
use crate::directory::Directory;
use crate::screen::{Question, Screen, Then, screen};

pub fn view(
    workspace: &Workspace,
    project: &Project,
    members: Vec<ProjectMember>,
    manages: bool,
) -> AnyView {
    let (id, private, changeable) = (
        project.id,
        project.visibility.is_private(),
        manages && !project.is_personal(),
    );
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
    let content = view! {
        {private.then(|| reader_list(workspace, readers))}
        {(private && changeable).then(|| add_reader(workspace, &present, false, preview, add))}
        {changeable.then(|| flip_button(workspace, project, &present))}
    };
    audience_panel(project.visibility, summary, content.into_any())
}

fn reader(project: &Project, member: &ProjectMember, changeable: bool) -> Option<Reader> {
    let subject = Subject::parse(member.subject_type, &member.subject_id.parse().ok()?).ok()?;
    let (id, member_id, name, owns) = (
        project.id,
        member.id,
        &member.subject_display_name,
        project.is_owned_by(&member.subject_id),
    );
    let end = (changeable && !owns).then(|| {
        let text = format!("{name} keeps only the tasks that they own, were assigned, or that are shared with them.");
        let question = Question { title: format!("Remove {name} from this project?"), text, verb: "Remove" };
        let preview = PreviewProjectAccess { remove_member_id: Some(member_id), ..PreviewProjectAccess::of(id) };
        let remove = move || remove_project_member(RemoveProjectMember { id: id.into(), company_id: None, member_id });
        let screen = screen();
        let action = move || if_confirmed(screen, question.clone(), preview.clone(), remove());
        view! {
            <Button class="quiet" label=format!("Remove {name}") action>
                "Remove"
            </Button>
        }.into_any()
    });
    Some(Reader {
        subject,
        reasons: vec![Reason {
            text: if owns { "Owner" } else { "Project member" }.into_any(),
            end,
        }],
    })
}

fn flip_button(workspace: &Workspace, project: &Project, members: &[Subject]) -> AnyView {
    let (visibility, question) = if project.visibility.is_private() {
        let text = "Everyone in the company will see the project. The tasks in it stay private, and its members lose the \
                    access that came from it.";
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
    let (screen, id, verb, visibility) = (screen(), project.id, question.verb, Some(visibility));
    let action = move || {
        let flip = update_project(UpdateProject {
            visibility,
            ..UpdateProject::of(id)
        });
        if_confirmed(
            screen,
            question.clone(),
            PreviewProjectAccess {
                visibility,
                ..PreviewProjectAccess::of(id)
            },
            flip,
        )
    };
    view! {
        <div>
            <Button action>{verb}</Button>
        </div>
    }
    .into_any()
}

async fn if_confirmed<T>(
    screen: Screen,
    question: Question,
    preview: PreviewProjectAccess,
    change: impl Future<Output = ApiResult<T>>,
) -> ApiResult<Then> {
    if confirm_change(screen, question, preview_project_access(preview).await?).await {
        change.await?;
    }
    Ok(Then::Refresh)
}
