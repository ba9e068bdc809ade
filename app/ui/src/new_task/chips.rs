//! The new task's properties, each a chip that opens a picker.

use std::convert::identity;

use foldback_model::issues::{IssueStatus, Priority};
use foldback_model::{Choice, ProjectId, Subject};
use icondata_lu::{LuBox, LuBuilding2, LuCircleUser, LuLock};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::draft::Properties;
use super::tracking::TrackingChips;
use crate::components::task_edits::{priority_items, status_items};
use crate::components::{ItemLabel, PickerButton};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::{AppStore, use_store};

#[component]
pub(super) fn Chips(
    properties: RwSignal<Properties>,
    must_be_private: Signal<bool>,
) -> impl IntoView {
    let store = use_store();
    let status = Chip {
        label: "Status",
        shown: Box::new(|now| status_item(now.status())),
        picker: Box::new(|| Picker::new("Status", status_items(identity))),
        set: |properties, status| properties.status = Some(status),
    };
    let priority = Chip {
        label: "Priority",
        shown: Box::new(|now| priority_item(now.priority())),
        picker: Box::new(|| Picker::new("Priority", priority_items(identity))),
        set: |properties, priority| properties.priority = Some(priority),
    };
    let assignee = Chip {
        label: "Assignee",
        shown: Box::new(move |now| assignee_item(store, now.assignee.clone())),
        picker: Box::new(move || {
            let people =
                Picker::people("Assignee", store, None).filter_map(|subject| Some(Some(subject)));
            people.first(assignee_item(store, None))
        }),
        set: |properties, assignee| properties.assignee = assignee,
    };
    let project = Chip {
        label: "Project",
        shown: Box::new(move |now| project_item(store, now)),
        picker: Box::new(move || {
            let without = Properties {
                project_id: None,
                ..properties.get_untracked()
            };
            let projects = Picker::projects("Project", store).filter_map(|id| Some(Some(id)));
            projects.first(project_item(store, &without))
        }),
        set: |properties, project_id| properties.project_id = project_id,
    };
    let visibility = Chip {
        label: "Visibility",
        shown: Box::new(|now| visibility_item(now.is_private)),
        picker: Box::new(move || {
            let picker = Picker::new("Visibility", vec![visibility_item(true)]);
            if must_be_private.get_untracked() {
                picker
            } else {
                picker.first(visibility_item(false))
            }
        }),
        set: |properties, is_private| properties.is_private = is_private,
    };
    view! {
        <div class="flex flex-wrap gap-1.5">
            {status.view(properties)} {priority.view(properties)} {assignee.view(properties)}
            {project.view(properties)} <TrackingChips properties /> {visibility.view(properties)}
        </div>
    }
}

type Shown<T> = Box<dyn Fn(&Properties) -> Item<T> + Send + Sync>;

struct Chip<T> {
    label: &'static str,
    shown: Shown<T>,
    picker: Box<dyn Fn() -> Picker<T> + Send + Sync>,
    set: fn(&mut Properties, T),
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Chip<T> {
    fn view(self, properties: RwSignal<Properties>) -> AnyView {
        let Self {
            label,
            shown,
            picker,
            set,
        } = self;
        let overlays = use_overlays();
        let item = Memo::new(move |_| shown(&properties.read()));
        let open = move |click: MouseEvent| {
            let picker = untrack(|| picker().current(item.get().value));
            let choice = picker.pick(overlays, dom::pressed(&click));
            spawn_local(async move {
                if let Some(choice) = choice.await {
                    properties.try_update(|properties| set(properties, choice));
                }
            });
        };
        view! {
            <PickerButton label class="chip" on:click=open>
                {move || view! { <ItemLabel item=item.get().map(drop) /> }}
            </PickerButton>
        }
        .into_any()
    }
}

fn status_item(status: IssueStatus) -> Item<IssueStatus> {
    Item::new(status, status.label()).mark(Mark::Status(status))
}

fn priority_item(priority: Priority) -> Item<Priority> {
    Item::new(priority, priority.label()).mark(Mark::Priority(priority))
}

fn assignee_item(store: AppStore, assignee: Option<Subject>) -> Item<Option<Subject>> {
    match assignee.clone() {
        Some(subject) => Item::new(assignee, store.name(&subject)).mark(Mark::Avatar(subject)),
        None => Item::new(None, "Nobody").mark(Mark::Icon(LuCircleUser)),
    }
}

fn project_item(store: AppStore, properties: &Properties) -> Item<Option<ProjectId>> {
    let id = properties.project_id;
    let item = match id.map(|id| store.project(id)) {
        Some(Some(project)) => {
            let item = Item::new(id, project.name).private(project.visibility.is_private());
            item.hint(if project.archived { "Archived" } else { "" })
        }
        Some(None) => Item::new(id, "Project not available"),
        None if properties.parent_id.is_some() => Item::new(id, "Parent's project"),
        None => Item::new(id, "No project"),
    };
    item.mark(Mark::Icon(LuBox))
}

fn visibility_item(is_private: bool) -> Item<bool> {
    if is_private {
        Item::new(true, "Private").mark(Mark::Icon(LuLock))
    } else {
        Item::new(false, "Open to the company").mark(Mark::Icon(LuBuilding2))
    }
}
