//! Tasks as rows, and the small signs that rows and cards share.

use foldback_model::issues::{Issue, IssueEdge, Related};
use foldback_model::task_list::{Progress, RowContext};
use icondata_lu::{LuBox, LuLock, LuOctagonAlert};
use leptos::prelude::*;

use super::task_edits::{Property, PropertyButton};
use super::tracking::{DueTag, LabelTags};
use super::{Ago, Icon, PrivateBadge, Rows, StatusIcon};
use crate::data::part;
use crate::store::use_store;

/// Rows that can be edited in place, for tasks that a query has put into the store.
#[component]
pub fn TaskRows(#[prop(into)] tasks: Signal<Vec<Issue>>) -> impl IntoView {
    let store = use_store();
    let held = Signal::derive(move || {
        let mut tasks = tasks.get();
        tasks.retain(|task| store.has_task(task.id));
        tasks
    });
    let row = move |given: Signal<Issue>| {
        let id = given.read_untracked().id;
        let task = store.follow(given.get_untracked());
        view! {
            <li
                class="task task-row"
                class:refused=move || store.was_refused(id)
                data-row=id.to_string()
            >
                <TaskCells task />
            </li>
        }
    };
    view! {
        <ul class="rows @container">
            <Rows each=held key=|task| task.id children=row />
        </ul>
    }
}

/// The content of an `li` with the class `task-row`.
#[component]
pub fn TaskCells(
    task: Signal<Issue>,
    #[prop(optional, into)] context: Signal<RowContext>,
    /// For a project's own list.
    #[prop(optional)]
    hide_project: bool,
) -> impl IntoView {
    let identifier = task.read_untracked().identifier.clone();
    view! {
        <PropertyButton task property=Property::Priority />
        <span class="identifier">{identifier}</span>
        <PropertyButton task property=Property::Status />
        <TaskLink task />
        <span class="details">
            <ParentName context />
            <TaskTags task context hide_project />
        </span>
        <span class="updated">
            <Ago time=part(task, |task| task.updated_at) />
        </span>
        <PropertyButton task property=Property::Assignee />
    }
}

/// The title. A press anywhere on its row or card follows it.
#[component]
pub fn TaskLink(task: Signal<Issue>) -> impl IntoView {
    let href = format!("/issues/{}", task.read_untracked().identifier);
    let is_private = part(task, |task| task.visibility.is_private());
    view! {
        <a class="title" href=href draggable="false">
            <span>{part(task, |task| task.title.clone())}</span>
            {move || is_private.get().then(|| view! { <PrivateBadge compact=true /> })}
        </a>
    }
}

#[component]
pub fn ParentName(context: Signal<RowContext>) -> impl IntoView {
    move || {
        let parent = context.read().parent.clone()?;
        Some(view! {
            <span class="parent">
                <span class="sr-only">{format!("Subtask of {}: ", parent.identifier)}</span>
                {parent.title}
            </span>
        })
    }
}

/// What it waits for, how far its subtasks are, its project, its labels and its due date.
#[component]
pub fn TaskTags(
    task: Signal<Issue>,
    context: Signal<RowContext>,
    hide_project: bool,
) -> impl IntoView {
    let store = use_store();
    let facts = part(task, |task| (task.status.is_closed(), task.project_id));
    let identifier = task.read_untracked().identifier.clone();
    let subtasks = store.path(&format!("issues?parent={identifier}&status=all"));
    let surroundings = move || {
        let (is_closed, project_id) = facts.get();
        let context = context.read();
        let waits = if is_closed {
            None
        } else {
            waits_tag(&context.waits_for)
        };
        let project = if hide_project {
            None
        } else {
            project_id.and_then(|id| store.project(id))
        };
        let project = project.map(|project| {
            view! {
                <span class="tag project">
                    <Icon glyph=LuBox />
                    <span class="truncate">{project.name}</span>
                </span>
            }
        });
        let progress = progress_tag(context.subtasks, subtasks.clone());
        (waits, progress, project)
    };
    view! { <span class="tags">{surroundings} <LabelTags task /> <DueTag task /></span> }
}

fn waits_tag(blockers: &[Related]) -> Option<impl IntoView + use<>> {
    let first = blockers.first()?;
    let mut text = format!("Waits for {}", first.identifier());
    if blockers.len() > 1 {
        text += " and more";
    }
    let line = |blocker: &Related| match blocker {
        Related::Readable(task) => format!("{}: {}", task.identifier, task.title),
        Related::Locked(stub) => format!("{}, which is not shared with you", stub.identifier),
    };
    let title = Vec::from_iter(blockers.iter().map(line)).join("\n");
    let glyph = if matches!(first, Related::Locked(_)) {
        LuLock
    } else {
        LuOctagonAlert
    };
    Some(view! {
        <span class="tag relative" title=title>
            <Icon glyph class="text-bad" />
            {text}
        </span>
    })
}

fn progress_tag(Progress { finished, total }: Progress, href: String) -> Option<impl IntoView> {
    if total == 0 {
        return None;
    }
    let label = format!("{finished} of {total} subtasks finished");
    let title = label.clone();
    Some(view! {
        <a class="tag relative tabular-nums hover:bg-hover" href=href aria-label=label title=title>
            <svg viewBox="0 0 16 16" class="size-3.5 -rotate-90 fill-none stroke-[2.5]">
                <circle cx="8" cy="8" r="6" class="stroke-edge" />
                <circle
                    cx="8"
                    cy="8"
                    r="6"
                    class="stroke-accent"
                    pathLength=total.to_string()
                    stroke-dasharray=format!("{finished} {total}")
                />
            </svg>
            {format!("{finished}/{total}")}
        </a>
    })
}

/// Plain links, for inside a card.
#[component]
pub fn EdgeRows(#[prop(into)] tasks: Signal<Vec<IssueEdge>>) -> impl IntoView {
    let row = |task: Signal<IssueEdge>| {
        let identifier = task.read_untracked().identifier.clone();
        let href = format!("/issues/{identifier}");
        let lock = move || {
            task.read()
                .visibility
                .is_private()
                .then(|| view! { <PrivateBadge compact=true /> })
        };
        view! {
            <li>
                <a
                    class="-mx-2 flex min-h-8 items-center gap-2.5 rounded-md px-2 py-1 hover:bg-hover max-md:min-h-10"
                    href=href
                >
                    <StatusIcon status=part(task, |task| task.status) />
                    <span class="hint min-w-12 shrink-0">{identifier}</span>
                    <span class="min-w-0 wrap-anywhere md:truncate">
                        {move || task.read().title.clone()}
                    </span>
                    {lock}
                </a>
            </li>
        }
    };
    view! {
        <ul>
            <Rows each=tasks key=|task| task.id children=row />
        </ul>
    }
}
