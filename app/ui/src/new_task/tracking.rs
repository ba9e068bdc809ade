//! The chips of the new task's labels, due date and goal.

use std::sync::Arc;

use icondata_lu::{LuCalendar, LuTag, LuTarget};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::draft::Properties;
use crate::components::task_edits::{Edit, Property};
use crate::components::tracking::{Target, day_name, label_names, open_picker};
use crate::components::{ItemLabel, PickerButton};
use crate::dom;
use crate::overlays::{Item, Mark, use_overlays};
use crate::store::{AppStore, use_store};

#[component]
pub(super) fn TrackingChips(properties: RwSignal<Properties>) -> impl IntoView {
    let store = use_store();
    let target = Target {
        store,
        overlays: use_overlays(),
        has: Arc::new(move |edit| properties.try_with(|now| now.has(edit)) == Some(true)),
        apply: Arc::new(move |edit| _ = properties.try_update(|now| now.edit(edit))),
    };
    let chip = |property: Property, shown: fn(AppStore, &Properties) -> Item<()>| {
        let target = target.clone();
        let open = move |click: MouseEvent| {
            open_picker(property, target.clone(), dom::pressed(&click));
        };
        view! {
            <PickerButton label=property.label() class="chip max-w-64" on:click=open>
                {move || view! { <ItemLabel item=shown(store, &properties.read()) /> }}
            </PickerButton>
        }
    };
    [
        chip(Property::Labels, labels_item),
        chip(Property::Due, due_item),
        chip(Property::Goal, goal_item),
    ]
}

impl Properties {
    fn has(&self, edit: &Edit) -> bool {
        match edit {
            Edit::AddLabels(ids) => ids.iter().all(|id| self.label_ids.contains(id)),
            Edit::Due(day) => self.due_date == *day,
            Edit::Goal(None) => self.has_no_goal,
            Edit::Goal(id) => self.goal_id == *id,
            _ => false,
        }
    }

    fn edit(&mut self, edit: Edit) {
        match edit {
            Edit::AddLabels(ids) => self.add_labels(ids),
            Edit::RemoveLabel(id) => self.label_ids.retain(|other| *other != id),
            Edit::Due(day) => self.due_date = day,
            Edit::Goal(id) => {
                self.goal_id = id;
                self.has_no_goal = id.is_none();
            }
            _ => {}
        }
    }
}

fn labels_item(store: AppStore, properties: &Properties) -> Item<()> {
    let labels = store.labels_of(&properties.label_ids);
    match labels.first() {
        Some(first) => Item::new((), label_names(&labels)).mark(Mark::Color(first.color.clone())),
        None => Item::new((), "Labels").mark(Mark::Icon(LuTag)),
    }
}

fn due_item(store: AppStore, properties: &Properties) -> Item<()> {
    let name = match properties.due_date {
        Some(day) => day_name(day, store.today()),
        None => "Due date".into(),
    };
    Item::new((), name).mark(Mark::Icon(LuCalendar))
}

fn goal_item(store: AppStore, properties: &Properties) -> Item<()> {
    let name = match properties.goal_id.and_then(|id| store.goal(id)) {
        Some(goal) => goal.title,
        None if properties.has_no_goal => "No goal".into(),
        None => "Goal".into(),
    };
    Item::new((), name).mark(Mark::Icon(LuTarget))
}
