//! Tasks as a list.

use foldback_model::Choice;
use foldback_model::issues::{Issue, IssueEdge};
use foldback_model::overview::Workspace;
use icondata_lu::LuCircleUser;
use leptos::prelude::*;

use super::{Avatar, Property, ago, icon, keyed_rows, priority_mark, private_badge, status_mark};
use crate::directory::Directory;
use crate::screen::screen;

pub fn issue_rows(workspace: &Workspace, issues: Vec<Issue>) -> AnyView {
    let row = |task: Issue| view! { <li class="task row">{task_cells(workspace, &task)}</li> };
    view! { <ul class="rows @container">{keyed_rows(issues, |task| task.id, row)}</ul> }.into_any()
}

/// The content of a row.
pub fn task_cells(workspace: &Workspace, task: &Issue) -> AnyView {
    let project = task.project_id.and_then(|id| workspace.project_name(id));
    view! {
        {task_mark(workspace, task, Property::Status)}
        <a
            class="flex min-w-0 grow items-center gap-2.5 self-stretch"
            href=format!("/issues/{}", task.identifier)
        >
            <span class="hint shrink-0 tabular-nums @max-md:hidden">{task.identifier.clone()}</span>
            <span class="truncate font-medium">{task.title.clone()}</span>
            {private_badge(task.visibility)}
        </a>
        {project
            .map(|name| {
                view! {
                    <span class="hint max-w-40 shrink-0 truncate @max-2xl:hidden">{name}</span>
                }
            })}
        <span class="hint w-20 shrink-0 text-right @max-2xl:hidden">{ago(task.updated_at)}</span>
        {task_mark(workspace, task, Property::Priority)}
        {task_mark(workspace, task, Property::Assignee)}
    }
    .into_any()
}

/// A task's status, priority or assignee. For those who may write, it is the button that changes it.
pub fn task_mark(workspace: &Workspace, task: &Issue, property: Property) -> AnyView {
    let (mark, value) = match (property, task.assignee()) {
        (Property::Status, _) => (status_mark(task.status), task.status.label().into()),
        (Property::Priority, _) => (priority_mark(task.priority), task.priority.label().into()),
        (_, None) => (
            view! { <span class="text-base text-line">{icon(LuCircleUser)}</span> }.into_any(),
            "Nobody".into(),
        ),
        (_, Some(subject)) => {
            let name = workspace.name_of(&subject);
            (
                view! { <Avatar name=name.clone() agent=subject.agent_id().is_some() /> }
                    .into_any(),
                name,
            )
        }
    };
    let label = format!("{} of {}: {value}", property.label(), task.identifier);
    if !workspace.may_write() {
        return view! {
            <span role="img" aria-label=label class="mark">
                {mark}
            </span>
        }
        .into_any();
    }
    let screen = screen();
    let task = task.clone();
    view! {
        <button
            type="button"
            class="mark"
            aria-label=label
            on:click=move |press| property.pick(screen, vec![task.clone()], &press)
        >
            {mark}
        </button>
    }
    .into_any()
}

/// A compact list, for inside a card.
pub fn edge_rows(tasks: &[IssueEdge]) -> AnyView {
    if tasks.is_empty() {
        return view! { <p class="text-soft">"No tasks."</p> }.into_any();
    }
    let row = |task: &IssueEdge| {
        view! {
            <li>
                <a
                    class="flex items-center gap-2.5 py-1 hover:underline"
                    href=format!("/issues/{}", task.identifier)
                >
                    {status_mark(task.status)}
                    <span class="shrink-0 text-xs text-soft tabular-nums">
                        {task.identifier.clone()}
                    </span>
                    <span class="truncate">{task.title.clone()}</span>
                    {private_badge(task.visibility)}
                </a>
            </li>
        }
    };
    view! { <ul>{keyed_rows(tasks, |task| task.id, row)}</ul> }.into_any()
}
