//! The list, in a group for each status, and the tree.

use foldback_model::issues::IssueStatus;
use foldback_model::task_list::GroupKey;
use foldback_model::{Choice, IssueId};
use icondata_lu::LuChevronDown;
use leptos::prelude::*;

use super::header::AddButton;
use super::selection::Tick;
use super::state::TaskList;
use super::window::{Lines, Shape};
use crate::components::task_rows::TaskCells;
use crate::components::{Icon, StatusIcon};

/// What is being worked on comes first.
const GROUPS: [IssueStatus; 7] = [
    IssueStatus::InProgress,
    IssueStatus::InReview,
    IssueStatus::Blocked,
    IssueStatus::Todo,
    IssueStatus::Backlog,
    IssueStatus::Done,
    IssueStatus::Cancelled,
];
/// The styles indent this many levels.
const MAX_INDENT: usize = 5;

const ROW: Shape = Shape {
    draw: row,
    usual_height: 38.0,
    gap: 0.0,
};

#[component]
pub fn Groups(list: TaskList) -> impl IntoView {
    let statuses = move || {
        let arranged = list.arranged.read();
        let has_lines =
            |status: &IssueStatus| !arranged.lines(GroupKey::Status(*status)).is_empty();
        Vec::from_iter(GROUPS.into_iter().filter(has_lines))
    };
    view! {
        <div class="task-list @container">
            <For each=statuses key=|status| *status let:status>
                <Group list status />
            </For>
        </div>
    }
}

#[component]
fn Group(list: TaskList, status: IssueStatus) -> impl IntoView {
    let group = GroupKey::Status(status);
    let is_open = Memo::new(move |_| !list.folded.read().contains(&group));
    view! {
        <section aria-label=status.label()>
            <div class="group-header">
                <FoldButton list group is_open label=format!("Show {}", status.label()) />
                <h2 class="flex grow items-center gap-2 pl-1.5 font-medium">
                    <span aria-hidden="true">
                        <StatusIcon status />
                    </span>
                    {status.label()}
                    <span class="font-normal text-soft tabular-nums">
                        {move || list.arranged.read().count(status)}
                    </span>
                </h2>
                <AddButton list status />
            </div>
            <Show when=move || is_open.get()>
                <Lines list group shape=ROW />
            </Show>
        </section>
    }
}

#[component]
pub fn Tree(list: TaskList) -> impl IntoView {
    view! {
        <div class="task-list @container">
            <Lines list group=GroupKey::Top shape=ROW />
        </div>
    }
}

fn row(list: TaskList, id: IssueId) -> Option<AnyView> {
    let (task, context) = list.row(id)?;
    let identifier = task.read_untracked().identifier.clone();
    let is_tree = list.listing.read_untracked().filter.nested;
    let branch = Memo::new(move |_| list.arranged.read().branch(id));
    let label = format!("Subtasks of {identifier}");
    let fold = is_tree.then(|| {
        let is_open = Memo::new(move |_| branch.get().is_open == Some(true));
        view! {
            <span class="fold">
                <Show when=move || branch.get().is_open.is_some()>
                    <FoldButton list group=GroupKey::Under(id) is_open label=label.clone() />
                </Show>
            </span>
        }
    });
    let row = view! {
        <li
            class="task task-row"
            class:refused=move || list.store.was_refused(id)
            data-row=id.to_string()
            data-depth=move || branch.get().depth.min(MAX_INDENT).to_string()
            data-selected=move || list.selected.read().contains(&id)
        >
            <Tick list id identifier />
            {fold}
            <TaskCells task context hide_project=list.address.project.is_some() />
        </li>
    };
    Some(row.into_any())
}

#[component]
fn FoldButton(
    list: TaskList,
    group: GroupKey,
    is_open: Memo<bool>,
    label: String,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="sign text-soft aria-[expanded=false]:-rotate-90"
            aria-label=label
            aria-expanded=move || is_open.get().to_string()
            disabled=move || !list.store.hydrated()
            on:click=move |_| list.set_open(group, !is_open.get_untracked())
        >
            <Icon glyph=LuChevronDown class="size-3.5" />
        </button>
    }
}
