//! Selecting tasks, and changing those that are selected or pointed at.

use foldback_model::IssueId;
use foldback_model::issues::Issue;
use icondata_lu::{
    LuBox, LuCalendar, LuChartNoAxesColumnIncreasing, LuCircleDashed, LuCircleUser, LuTag,
    LuTarget, LuTrash2, LuX,
};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::arranging::Line;
use super::focus::{current_row, id_of};
use super::state::TaskList;
use crate::components::task_edits::{PROPERTY_KEYS, Property, TaskEdits, use_task_edits};
use crate::components::{ActionButton, Button, Icon, IconButton};
use crate::data::use_command;
use crate::dom;
use crate::overlays::use_overlays;
use crate::pages::bin::delete_tasks;
use crate::shell::use_shortcut;

const ACTIONS: [(Property, icondata_core::Icon); 7] = [
    (Property::Status, LuCircleDashed),
    (Property::Priority, LuChartNoAxesColumnIncreasing),
    (Property::Assignee, LuCircleUser),
    (Property::Labels, LuTag),
    (Property::Due, LuCalendar),
    (Property::Project, LuBox),
    (Property::Goal, LuTarget),
];

impl TaskList {
    fn toggle(self, id: IssueId) {
        let mut selected = self.selected.write();
        if selected.contains(&id) {
            selected.retain(|other| *other != id);
        } else {
            selected.push(id);
        }
    }

    /// Adds the rows from the one that was selected last to this one.
    fn select_up_to(self, id: IssueId) -> Option<()> {
        let last = *self.selected.read_untracked().last()?;
        let lines = self.arranged.read_untracked().lines_around(id)?;
        let from = lines.iter().position(|line| *line == Line::Task(last))?;
        let to = lines.iter().position(|line| *line == Line::Task(id))?;
        let mut selected = self.selected.write();
        for line in &lines[from.min(to)..=from.max(to)] {
            if let Line::Task(id) = line
                && !selected.contains(id)
            {
                selected.push(*id);
            }
        }
        Some(())
    }

    fn tasks(self, ids: &[IssueId]) -> Vec<Issue> {
        untrack(|| ids.iter().filter_map(|id| self.store.task(*id)).collect())
    }

    /// Dragging one of the selected cards takes the others along.
    pub fn moved_with(self, id: IssueId) -> Vec<Issue> {
        let selected = self.selected.get_untracked();
        if selected.contains(&id) {
            self.tasks(&selected)
        } else {
            self.tasks(&[id])
        }
    }
}

/// A row's checkbox. A viewer gets its room alone.
#[component]
pub fn Tick(list: TaskList, id: IssueId, identifier: String) -> impl IntoView {
    let is_selected = move || list.selected.read().contains(&id);
    let press = move |click: MouseEvent| {
        let extends = click.shift_key() && !untrack(is_selected);
        if !extends || list.select_up_to(id).is_none() {
            list.toggle(id);
        }
    };
    view! {
        <label class="tick" class:invisible=move || !list.store.may_write()>
            <input
                type="checkbox"
                aria-label=format!("Select {identifier}")
                disabled=move || !list.store.hydrated()
                prop:checked=is_selected
                on:click=press
            />
        </label>
    }
}

#[component]
pub fn SelectionBar(list: TaskList) -> impl IntoView {
    let edits = use_task_edits();
    use_keys(list, edits);
    let overlays = use_overlays();
    let delete = use_command(move |_| {
        let tasks = list.tasks(&list.selected.get_untracked());
        delete_tasks(overlays, tasks, list.selected)
    });
    let action = move |(property, glyph): (Property, icondata_core::Icon)| {
        let pick = move |click: MouseEvent| {
            edits.pick(
                property,
                list.tasks(&list.selected.get_untracked()),
                dom::pressed(&click),
            );
        };
        view! {
            <Button class="quiet" attr:title=property.label() on:click=pick>
                <Icon glyph />
                <span class="max-xl:sr-only">{property.label()}</span>
            </Button>
        }
    };
    view! {
        <Show when=move || !list.selected.read().is_empty()>
            // Leaves room to scroll the last rows clear of the bar.
            <div class="h-20" />
            <div
                role="toolbar"
                aria-label="Selected tasks"
                class="floating fixed inset-x-0 bottom-5 z-6 mx-auto flex w-fit max-w-[calc(100%-1rem)] flex-wrap items-center justify-center gap-0.5 p-1.5 md:left-60"
            >
                <span class="mr-1 border-r px-2.5 font-medium whitespace-nowrap tabular-nums max-sm:-order-2 max-sm:grow max-sm:basis-4/5 max-sm:border-0">
                    {move || format!("{} selected", list.selected.read().len())}
                </span>
                {ACTIONS.map(action)}
                <ActionButton action=delete class="quiet" attr:title="Delete">
                    <Icon glyph=LuTrash2 />
                    <span class="sr-only">"Delete"</span>
                </ActionButton>
                <IconButton
                    glyph=LuX
                    label="Clear selection"
                    class="max-sm:-order-1"
                    on:click=move |_| list.selected.set(Vec::new())
                />
            </div>
        </Show>
    }
}

fn use_keys(list: TaskList, edits: TaskEdits) {
    use_shortcut("x", move || {
        list.store.may_write() && toggle_current_row(list).is_some()
    });
    use_shortcut("Escape", move || {
        let had_selection = !list.selected.read_untracked().is_empty();
        list.selected.set(Vec::new());
        had_selection
    });
    for (key, property) in PROPERTY_KEYS {
        use_shortcut(key, move || {
            list.store.may_write() && pick_by_key(list, edits, property).is_some()
        });
    }
}

fn toggle_current_row(list: TaskList) -> Option<()> {
    let id = id_of(&current_row()?)?;
    list.toggle(id);
    Some(())
}

/// For the selection, or else for the current row.
fn pick_by_key(list: TaskList, edits: TaskEdits, property: Property) -> Option<()> {
    let selected = list.selected.get_untracked();
    if selected.is_empty() {
        let row = current_row()?;
        let selector = format!("[data-property={}]", property.key());
        let anchor = dom::find_all(&row, &selector).pop();
        edits.pick(property, list.tasks(&[id_of(&row)?]), anchor);
    } else {
        edits.pick(property, list.tasks(&selected), None);
    }
    Some(())
}
