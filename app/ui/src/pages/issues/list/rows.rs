//! The rows of the nested list, and what is done to those that are selected.

use std::collections::BTreeSet;

use foldback_model::IssueId;
use foldback_model::issue_views::OutlineRow;
use foldback_model::issues::Issue;
use foldback_model::overview::Workspace;
use icondata_lu::{LuChevronDown, LuX};
use leptos::prelude::*;

use crate::components::{Property, icon, keyed_rows, task_cells};
use crate::directory::Directory;
use crate::dom;
use crate::screen::{Screen, screen};

const INDENTS: [&str; 6] = ["", "ml-4", "ml-8", "ml-12", "ml-16", "ml-20"];

/// What the user has done to the list, and not to any task.
#[derive(Clone, Copy)]
pub struct Marks {
    pub selected: RwSignal<Vec<Issue>>,
    folded: RwSignal<BTreeSet<IssueId>>,
    pub dragged: StoredValue<Option<Issue>>,
    screen: Screen,
}

impl Marks {
    pub fn new() -> Self {
        Self {
            selected: RwSignal::new(Vec::new()),
            folded: RwSignal::new(BTreeSet::new()),
            dragged: StoredValue::new(None),
            screen: screen(),
        }
    }

    /// A selected task is held whole, since its row may be scrolled or filtered away. It must not go stale.
    pub fn redraw<'a>(self, tasks: impl Iterator<Item = &'a Issue>) {
        let saved = std::mem::take(&mut *self.screen.saved.write_value());
        let refresh = |fresh: &Issue| {
            self.selected
                .write_untracked()
                .iter_mut()
                .filter(|task| task.id == fresh.id)
                .for_each(|task| task.clone_from(fresh));
        };
        saved.iter().for_each(refresh);
        tasks.for_each(refresh);
        if self.screen.hydrated.get_untracked() {
            dom::keep_focus_on_task();
        }
    }
}

pub fn view(workspace: &Workspace, rows: Vec<OutlineRow>, marks: Marks) -> AnyView {
    marks.redraw(rows.iter().map(|row| &row.issue));
    let mut above = Vec::new();
    let items = keyed_rows(
        rows.iter().enumerate(),
        |(_, row)| row.issue.id,
        |(place, row)| {
            above.truncate(row.depth);
            let item = item(
                workspace,
                row,
                above.clone(),
                rows.get(place + 1)
                    .is_some_and(|next| next.depth > row.depth),
                marks,
            );
            above.push(row.issue.id);
            item
        },
    );
    view! { <ul class="divide-y">{items}</ul> }.into_any()
}

fn item(
    workspace: &Workspace,
    row: &OutlineRow,
    above: Vec<IssueId>,
    has_subtasks: bool,
    marks: Marks,
) -> AnyView {
    let (
        id,
        identifier,
        Marks {
            selected, folded, ..
        },
    ) = (row.issue.id, &row.issue.identifier, marks);
    let tick = workspace.may_write().then(|| {
        let task = row.issue.clone();
        let toggle = move |checked: bool| {
            selected.update(|selected| {
                selected.retain(|other| other.id != id);
                selected.extend(checked.then(|| task.clone()));
            });
        };
        view! {
            <input
                type="checkbox"
                class="tick"
                aria-label=format!("Select {identifier}")
                prop:checked=move || selected.read().iter().any(|other| other.id == id)
                on:change:target=move |event| toggle(event.target().checked())
            />
        }
    });
    let fold = has_subtasks.then(|| {
        view! {
            <button
                type="button"
                class="mark text-soft aria-[expanded=false]:-rotate-90"
                aria-label=format!("Subtasks of {identifier}")
                aria-expanded=move || (!folded.read().contains(&id)).to_string()
                on:click=move |_| {
                    folded.update(|folded| _ = folded.remove(&id) || folded.insert(id))
                }
            >
                {icon(LuChevronDown)}
            </button>
        }
    });
    let more = row
        .has_more
        .then(|| format!("{}?parent={identifier}", workspace.path("issues")));
    view! {
        <li
            class="task row"
            data-row=id.to_string()
            hidden=move || above.iter().any(|id| folded.read().contains(id))
        >
            {tick}
            <span class=format!(
                "-mr-2 w-6 shrink-0 {}",
                INDENTS[row.depth.min(INDENTS.len() - 1)],
            )>{fold}</span>
            {task_cells(workspace, &row.issue)}
            {more
                .map(|href| {
                    view! {
                        <a class="link shrink-0 text-xs" href=href>
                            "More subtasks"
                        </a>
                    }
                })}
        </li>
    }
    .into_any()
}

pub fn bulk_bar(Marks { selected, .. }: Marks) -> AnyView {
    let screen = screen();
    let action = move |property: Property| {
        view! {
            <button
                type="button"
                class="button"
                aria-label=property.label()
                on:click=move |press| property.pick(screen, selected.get_untracked(), &press)
            >
                {property.label()}
            </button>
        }
    };
    let any = Memo::new(move |_| !selected.read().is_empty());
    let bar = move || {
        view! {
            <div
                role="toolbar"
                aria-label="Selected tasks"
                class="card sticky bottom-18 z-5 mx-auto flex flex-wrap items-center justify-center gap-2 p-2 shadow-lg"
            >
                <span class="px-2 font-medium tabular-nums">
                    {move || format!("{} selected", selected.read().len())}
                </span>
                {[Property::Status, Property::Priority, Property::Assignee, Property::Project]
                    .map(action)}
                <button
                    type="button"
                    class="mark"
                    aria-label="Clear selection"
                    on:click=move |_| selected.set(Vec::new())
                >
                    {icon(LuX)}
                </button>
            </div>
        }
    };
    (move || any.get().then(bar)).into_any()
}
