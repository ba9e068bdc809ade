//! Tasks as a list.

use foldback_model::{Issue, IssueEdge, Workspace};
use leptos::prelude::*;

use super::{Avatar, ago, priority_mark, private_badge, status_mark};
use crate::directory::Directory;

pub fn issue_rows(workspace: &Workspace, issues: Vec<Issue>) -> AnyView {
    let row = |issue: Issue| {
        let project = issue.project_id.and_then(|id| workspace.project_name(id));
        let assignee = issue.assignee().map(|subject| (workspace.name_of(&subject), subject.agent_id().is_some()));
        let href = format!("/issues/{}", issue.identifier);
        view! {
            <li>
                <a class="row" href=href>
                    {priority_mark(issue.priority)}
                    <span class="min-w-13 shrink-0 text-xs text-soft tabular-nums">{issue.identifier}</span>
                    {status_mark(issue.status)}
                    <span class="truncate font-medium">{issue.title}</span>
                    {private_badge(issue.visibility)}
                    <span class="grow" />
                    {project.map(|name| view! { <span class="hint max-w-40 shrink-0 truncate @max-2xl:hidden">{name}</span> })}
                    <span class="hint w-20 shrink-0 text-right @max-2xl:hidden">{ago(issue.updated_at)}</span>
                    <span class="w-6 shrink-0">{assignee.map(|(name, agent)| view! { <Avatar name agent /> })}</span>
                </a>
            </li>
        }
    };
    view! { <ul class="rows @container">{issues.into_iter().map(row).collect_view()}</ul> }.into_any()
}

/// A compact list, for inside a card.
pub fn edge_rows(tasks: &[IssueEdge]) -> AnyView {
    if tasks.is_empty() {
        return view! { <p class="text-soft">"No tasks."</p> }.into_any();
    }
    let row = |task: &IssueEdge| {
        view! {
            <li>
                <a class="flex items-center gap-2.5 py-1 hover:underline" href=format!("/issues/{}", task.identifier)>
                    {status_mark(task.status)}
                    <span class="shrink-0 text-xs text-soft tabular-nums">{task.identifier.clone()}</span>
                    <span class="truncate">{task.title.clone()}</span>
                    {private_badge(task.visibility)}
                </a>
            </li>
        }
    };
    view! { <ul>{tasks.iter().map(row).collect_view()}</ul> }.into_any()
}
