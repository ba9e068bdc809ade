//! A column for each status. A card is moved by dragging it, or through its status button.

use foldback_model::issues::IssueStatus;
use foldback_model::task_list::GroupKey;
use foldback_model::{Choice, IssueId};
use leptos::ev::DragEvent;
use leptos::prelude::*;

use super::filters::Filter;
use super::header::AddButton;
use super::selection::Tick;
use super::state::TaskList;
use super::window::{Lines, Shape};
use crate::components::StatusIcon;
use crate::components::task_edits::{Edit, Property, PropertyButton, use_task_edits};
use crate::components::task_rows::{ParentName, TaskLink, TaskTags};

const CARD: Shape = Shape {
    draw: card,
    usual_height: 96.0,
    gap: 6.0,
};

/// The card that is being dragged, and the column that it is over.
#[derive(Clone, Copy)]
struct Drag {
    card: RwSignal<Option<IssueId>>,
    over: RwSignal<Option<IssueStatus>>,
}

impl Drag {
    fn end(self) {
        self.card.try_set(None);
        self.over.try_set(None);
    }
}

#[component]
pub fn Board(list: TaskList) -> impl IntoView {
    provide_context(Drag {
        card: RwSignal::new(None),
        over: RwSignal::new(None),
    });
    let columns = IssueStatus::ALL
        .iter()
        .map(|&status| view! { <Column list status /> });
    view! {
        <div class="board" role="group" aria-label="Board" tabindex="0" data-scroller="board">
            {columns.collect_view()}
        </div>
    }
}

#[component]
fn Column(list: TaskList, status: IssueStatus) -> impl IntoView {
    let edits = use_task_edits();
    let drag: Drag = expect_context();
    let is_listed = Memo::new(move |_| list.arranged.read().is_listed(status));
    let count = Memo::new(move |_| list.arranged.read().count(status));

    let width = move || {
        if !is_listed.get() {
            "w-10 shrink-0"
        } else if count.get() == 0 {
            "max-w-88 min-w-40 flex-[0.6]"
        } else {
            "max-w-88 min-w-50 flex-1 max-md:min-w-72"
        }
    };

    let hover = move |event: DragEvent| {
        if drag.card.get_untracked().is_some() {
            event.prevent_default();
            drag.over.set(Some(status));
        }
    };
    let drop = move |event: DragEvent| {
        if let Some(id) = drag.card.get_untracked() {
            event.prevent_default();
            drag.end();
            edits.set(Edit::Status(status), list.moved_with(id));
        }
    };
    view! {
        <section
            aria-label=status.label()
            class=width
            data-over=move || drag.over.get() == Some(status)
            on:dragenter=hover
            on:dragover=hover
            on:dragleave=move |_| _ = drag.over.write().take_if(|over| *over == status)
            on:drop=drop
        >
            <Show
                when=move || is_listed.get()
                fallback=move || view! { <FoldedColumn list status count /> }
            >
                <div class="flex h-10 shrink-0 items-center pr-1.5 pl-3">
                    <h2 class="flex grow items-center gap-2 font-medium whitespace-nowrap">
                        <span aria-hidden="true">
                            <StatusIcon status />
                        </span>
                        {status.label()}
                        <span class="font-normal text-soft tabular-nums">{count}</span>
                    </h2>
                    <AddButton list status />
                </div>
                <div
                    class="min-h-0 grow overflow-y-auto px-1.5 pt-px"
                    data-scroller=status.as_str()
                >
                    <Lines list group=GroupKey::Status(status) shape=CARD />
                </div>
            </Show>
        </section>
    }
}

/// A status that the filter leaves out. Cards can still be dropped on it.
#[component]
fn FoldedColumn(list: TaskList, status: IssueStatus, count: Memo<i64>) -> impl IntoView {
    let show = move |_| {
        let mut statuses = list.listing.read_untracked().filter.status.clone();
        statuses.push(status);
        let values = Vec::from_iter(statuses.into_iter().map(IssueStatus::as_str));
        list.address.set(Filter::Status, &values.join(","));
    };
    view! {
        <button
            type="button"
            class="flex grow cursor-pointer items-center gap-2 rounded-lg pt-3 font-medium text-soft -outline-offset-2 [writing-mode:vertical-lr] hover:bg-hover"
            title=format!("Show {}", status.label())
            disabled=move || !list.store.hydrated()
            on:click=show
        >
            <span aria-hidden="true">
                <StatusIcon status />
            </span>
            {status.label()}
            <span class="font-normal tabular-nums">{count}</span>
        </button>
    }
}

fn card(list: TaskList, id: IssueId) -> Option<AnyView> {
    let drag: Drag = use_context()?;
    let (task, context) = list.row(id)?;
    let identifier = task.read_untracked().identifier.clone();
    let shown_identifier = identifier.clone();
    let start = move |event: DragEvent| {
        // Firefox starts no drag that carries nothing.
        if let Some(data) = event.data_transfer() {
            let _ = data.set_data("text/plain", &task.read_untracked().identifier);
        }
        drag.card.set(Some(id));
    };
    let card = view! {
        <li
            class="task task-card"
            class:refused=move || list.store.was_refused(id)
            data-row=id.to_string()
            data-selected=move || list.selected.read().contains(&id)
            data-dragged=move || drag.card.get() == Some(id)
            draggable=move || list.store.may_write().to_string()
            on:dragstart=start
            on:dragend=move |_| drag.end()
        >
            <div class="-mr-1 flex items-center gap-0.5 text-xs">
                <span class="identifier mr-1">{shown_identifier}</span>
                <ParentName context />
                <span class="grow" />
                <Tick list id identifier />
                <PropertyButton task property=Property::Assignee />
            </div>
            <TaskLink task />
            <div class="mt-1 -ml-1 flex flex-wrap items-center gap-1">
                <PropertyButton task property=Property::Status />
                <PropertyButton task property=Property::Priority />
                <TaskTags task context hide_project=list.address.project.is_some() />
            </div>
        </li>
    };
    Some(card.into_any())
}
