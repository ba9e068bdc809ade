//! A task's fields, each saved as it is changed.

use foldback_api::{preview_access, update_issue};
use foldback_model::{
    AccessChange, ApiError, ApiResult, ErrorCode, IssueDetail, IssueStatus, Priority, Subject, UpdateIssue, Workspace,
};
use leptos::prelude::*;

use crate::components::{Field, Picker, ago, confirm_change};
use crate::directory::{Directory, Options, options_of, or_none, parse_subject, subject_value};
use crate::screen::{Question, Screen, Then, screen};

pub fn view(workspace: &Workspace, detail: &IssueDetail) -> AnyView {
    let (screen, issue) = (screen(), &detail.issue);
    let (id, standing) = (issue.id, (detail.can_manage, issue.visibility.is_private()));
    let in_backlog = issue.status == IssueStatus::Backlog;
    let row = |label: &'static str, options: Options, value: String, allowed: bool, set: fn(&mut UpdateIssue, &str)| {
        let pick = move |value: String| {
            let mut update = UpdateIssue::of(id);
            set(&mut update, &value);
            // An agent is not woken for a task in the backlog.
            if in_backlog && update.assignee_agent_id.new_value().is_some() {
                update.status = Some(IssueStatus::Todo);
            }
            screen.act(save(screen, standing, update));
        };
        view! { <dt>{label}</dt> <dd><Picker label options value pick disabled=!allowed /></dd> }
    };
    let writes = workspace.may_write();
    let moves = if issue.visibility.is_private() { detail.can_manage } else { writes };
    let (assignee, responsible) = (issue.assignee(), issue.responsible_user_id.clone().map(Subject::User));
    let value_of = |subject: &Option<Subject>| subject.as_ref().map(subject_value).unwrap_or_default();
    let assignees = or_none("Nobody", workspace.subject_options(assignee.as_ref(), |_| true));
    let people = workspace.subject_options(responsible.as_ref(), |subject| subject.user_id().is_some());
    let projects = or_none("None", workspace.project_options(issue.project_id));
    let parent = detail.ancestors.first().map(|parent| parent.identifier.clone()).unwrap_or_default();
    let move_under = move |text: String| {
        screen.act(async move {
            let parent = Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
            let parent = parent.map_err(|problem| ApiError::invalid("Parent", problem))?;
            match save(screen, standing, UpdateIssue { parent_id: parent.into(), ..UpdateIssue::of(id) }).await {
                Err(error) if error.code == ErrorCode::NotFound => {
                    Err(ApiError::invalid("Parent", "names no task that you can read"))
                }
                moved => moved,
            }
        });
    };
    let hidden_parent = issue.parent_id.is_some() && parent.is_empty();
    let detach = (hidden_parent && moves).then(|| {
        view! { <button class="button quiet" on:click=move |_| move_under(String::new())>"Move out"</button> }
    });
    view! {
        <dl class="properties">
            {row("Status", options_of::<IssueStatus>(), issue.status.to_string(), writes, |update, value| {
                update.status = value.parse().ok();
            })}
            {row("Priority", options_of::<Priority>(), issue.priority.to_string(), writes, |update, value| {
                update.priority = value.parse().ok();
            })}
            {row("Assignee", assignees, value_of(&assignee), writes, |update, value| {
                let subject = parse_subject(value);
                update.assignee_user_id = subject.as_ref().and_then(|subject| subject.user_id()?.parse().ok()).into();
                update.assignee_agent_id = subject.and_then(|subject| subject.agent_id()).into();
            })}
            {row("Responsible", people, value_of(&responsible), detail.can_manage, |update, value| {
                update.responsible_user_id = parse_subject(value).and_then(|subject| subject.id().parse().ok());
            })}
            {row("Project", projects, issue.project_id.map(|id| id.to_string()).unwrap_or_default(), moves, |update, value| {
                update.project_id = value.parse().ok().into();
            })}
            <dt>"Parent"</dt>
            <dd class="flex items-center gap-1">
                <Field
                    kind="text"
                    label="Parent"
                    placeholder=if hidden_parent { "A private task".into() } else { format!("None, or {}-…", workspace.company.issue_prefix) }
                    value=parent
                    disabled=!moves
                    commit=move_under
                />
                {detach}
            </dd>
            <dt>"Created"</dt>
            <dd class="px-2.5 py-1.5">
                {ago(issue.created_at)}
                {issue.creator().map(|creator| format!(" by {}", workspace.name_of(&creator)))}
            </dd>
        </dl>
    }
    .into_any()
}

/// Asks first if anyone would gain or lose a task. Others than its managers get no preview, and can only reassign it.
async fn save(screen: Screen, (manages, private): (bool, bool), update: UpdateIssue) -> ApiResult<Then> {
    let question = |text: &str| Question { title: "Change who reads this?".into(), text: text.into(), verb: "Change" };
    let touches_access = !update.assignee_agent_id.is_keep() || (update.status.is_none() && update.priority.is_none());
    let agreed = match (touches_access, manages) {
        (true, true) => {
            let change = preview_access((&update).into()).await?;
            change == AccessChange::default() || confirm_change(screen, question(""), change).await
        }
        (true, false) if private => {
            screen
                .confirm(question("A new assignee keeps access until it is revoked, and the present one may lose it."))
                .await
        }
        _ => true,
    };
    if agreed {
        update_issue(update).await?;
    }
    Ok(Then::Refresh)
}
