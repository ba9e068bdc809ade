//! A column for each status. A card is moved by dragging it, or through its status button.

use foldback_api::list_issues;
use foldback_model::issues::{Issue, IssueQuery, IssueStatus};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Choice, Limit};
use futures::future::try_join_all;
use leptos::ev::DragEvent;
use leptos::prelude::*;
use leptos::wasm_bindgen::JsCast;
use web_sys::Element;

use super::rows::Marks;
use crate::components::{Property, keyed_rows, private_badge, status_mark, task_mark};
use crate::directory::Directory;
use crate::page::Address;
use crate::screen::screen;

const CARDS: usize = 30;

pub async fn load(query: IssueQuery) -> ApiResult<Vec<(IssueStatus, Vec<Issue>)>> {
    let statuses = if query.status.is_empty() {
        IssueStatus::ALL
    } else {
        &query.status
    };
    let column = |&status: &IssueStatus| {
        let wanted = IssueQuery {
            status: vec![status],
            limit: Some(Limit::clamped(CARDS as i32 + 1)),
            ..query.clone()
        };
        async move {
            Ok((
                status,
                list_issues(wanted)
                    .await?
                    .into_iter()
                    .map(|task| Issue {
                        description: None,
                        ..task
                    })
                    .collect(),
            ))
        }
    };
    try_join_all(Vec::from_iter(statuses.iter().map(column))).await
}

pub fn view(
    workspace: &Workspace,
    columns: Vec<(IssueStatus, Vec<Issue>)>,
    address: &Address,
    marks: Marks,
) -> AnyView {
    let screen = screen();
    marks.redraw(columns.iter().flat_map(|(_, tasks)| tasks));
    let column = |(status, mut tasks): (IssueStatus, Vec<Issue>)| {
        let more =
            (tasks.len() > CARDS).then(|| address.without("view").with("status", status.as_str()));
        tasks.truncate(CARDS);
        let count = format!("{}{}", tasks.len(), if more.is_some() { "+" } else { "" });
        let hover = move |event: DragEvent, over: bool| {
            event.prevent_default();
            let column = event
                .current_target()
                .map(JsCast::unchecked_into::<Element>);
            column.map(|column| {
                column.toggle_attribute_with_force(
                    "data-over",
                    over && marks.dragged.read_value().is_some(),
                )
            });
        };
        let drop = move |event: DragEvent| {
            hover(event, false);
            if let Some(task) = marks.dragged.write_value().take() {
                screen.act(Property::Status.set(screen, vec![task], status.to_string()));
            }
        };
        view! {
            <section
                aria-label=status.label()
                class="w-52 shrink-0 grow rounded-lg bg-shade p-2 data-over:bg-accent-wash"
                on:dragover=move |event| hover(event, true)
                on:dragleave=move |event| hover(event, false)
                on:drop=drop
            >
                <h2 class="flex items-center gap-2 p-1.5 pb-2.5">
                    {status_mark(status)} {status.label()}
                    <span class="hint tabular-nums">{count}</span>
                </h2>
                <ul class="grid grid-cols-1 gap-2">
                    {keyed_rows(tasks, |task| task.id, |task| card(workspace, task, marks))}
                </ul>
                {more
                    .map(|href| {
                        view! {
                            <a class="link block p-2 text-xs" href=href>
                                "See all in the list"
                            </a>
                        }
                    })}
            </section>
        }
    };
    view! {
        <div
            class="board flex min-h-[65vh] gap-3 overflow-x-auto pb-2"
            role="group"
            aria-label="Board"
            tabindex="0"
        >
            {keyed_rows(columns, |(status, _)| *status, column)}
        </div>
    }
    .into_any()
}

fn card(workspace: &Workspace, task: Issue, marks: Marks) -> AnyView {
    let [status, priority, assignee] = [Property::Status, Property::Priority, Property::Assignee]
        .map(|property| task_mark(workspace, &task, property));
    let (
        href,
        Issue {
            identifier,
            title,
            visibility,
            ..
        },
    ) = (format!("/issues/{}", task.identifier), task.clone());
    let movable = workspace.may_write();
    view! {
        <li
            class="task card @container grid grid-cols-1 gap-1 p-2 shadow-xs"
            data-row=task.id.to_string()
            draggable=movable.to_string()
            on:dragstart=move |_| marks.dragged.set_value(movable.then(|| task.clone()))
            on:dragend=move |_| marks.dragged.set_value(None)
        >
            <a class="line-clamp-3 px-1 font-medium wrap-anywhere" href=href draggable="false">
                {title}
            </a>
            <div class="flex items-center gap-1">
                {status} {priority} <span class="hint truncate tabular-nums">{identifier}</span>
                <span class="grow">{private_badge(visibility)}</span> {assignee}
            </div>
        </li>
    }
    .into_any()
}
