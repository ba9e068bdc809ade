//! A task's property, as the button that changes it.

use foldback_model::Choice;
use foldback_model::issues::Issue;
use icondata_lu::{LuBox, LuCalendar, LuCircleDashed, LuCircleUser, LuLock, LuTag, LuTarget};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::{Edit, Property, use_task_edits};
use crate::components::tracking::{day_name, label_names};
use crate::components::{Avatar, Icon, PickerButton, PriorityIcon, PrivateBadge, StatusIcon};
use crate::dom;
use crate::store::{AppStore, use_store};

#[component]
pub fn PropertyButton(
    /// As the store has it.
    #[prop(into)]
    task: Signal<Issue>,
    property: Property,
    /// Shows the value's name beside its sign, for a task's own page.
    #[prop(optional)]
    labelled: bool,
    /// A viewer's is disabled anyway.
    #[prop(optional, into)]
    disabled: Signal<bool>,
) -> impl IntoView {
    let store = use_store();
    let edits = use_task_edits();
    let value = Memo::new(move |_| property.of(&task.read()));
    let name = move || name_of(store, &value.read());
    let sign = move || sign_of(store, value.get());
    let is_disabled = Signal::derive(move || disabled.get() || !store.may_write());
    let open = move |click: MouseEvent| {
        edits.pick(property, vec![task.get_untracked()], dom::pressed(&click))
    };
    let key = property.key();

    if labelled {
        let is_empty = move || match value.get() {
            Edit::Assignee(None) | Edit::Responsible(None) | Edit::Project(None) => true,
            Edit::Due(day) => day.is_none(),
            Edit::Goal(id) => id.and_then(|id| store.goal(id)).is_none(),
            _ => false,
        };
        let is_private = move || match value.get() {
            Edit::Project(Some(id)) => store
                .project(id)
                .is_some_and(|project| project.visibility.is_private()),
            _ => false,
        };
        return view! {
            <PickerButton
                label=property.label()
                class="property"
                disabled=is_disabled
                attr:data-property=key
                on:click=open
            >
                <span aria-hidden="true" class="grid w-5 shrink-0 place-items-center">
                    {sign}
                </span>
                <span class="truncate" class:text-soft=is_empty>
                    {name}
                </span>
                {move || is_private().then(|| view! { <PrivateBadge compact=true /> })}
            </PickerButton>
        }
        .into_any();
    }
    let label = move || {
        format!(
            "{} of {}: {}",
            property.label(),
            task.read().identifier,
            name()
        )
    };
    view! {
        <button
            type="button"
            class="sign"
            data-property=key
            aria-label=label
            title=name
            disabled=move || is_disabled.get() || !store.hydrated()
            on:click=open
        >
            {sign}
        </button>
    }
    .into_any()
}

fn name_of(store: AppStore, value: &Edit) -> String {
    match value {
        Edit::Status(status) => status.label().into(),
        Edit::Priority(priority) => priority.label().into(),
        Edit::Assignee(Some(subject)) | Edit::Responsible(Some(subject)) => store.name(subject),
        Edit::Assignee(None) | Edit::Responsible(None) => "Nobody".into(),
        Edit::Project(Some(id)) => store
            .project(*id)
            .map_or("A private project".into(), |project| project.name),
        Edit::Project(None) => "No project".into(),
        Edit::AddLabels(ids) => label_names(&store.labels_of(ids)),
        Edit::RemoveLabel(id) => label_names(&store.labels_of(&[*id])),
        Edit::Due(Some(day)) => day_name(*day, store.today()),
        Edit::Due(None) => "No due date".into(),
        Edit::Goal(id) => match id.and_then(|id| store.goal(id)) {
            Some(goal) => goal.title,
            None => "No goal".into(),
        },
    }
}

fn sign_of(store: AppStore, value: Edit) -> AnyView {
    let glyph = match value {
        Edit::Status(status) => return view! { <StatusIcon status /> }.into_any(),
        Edit::Priority(priority) => return view! { <PriorityIcon priority /> }.into_any(),
        Edit::Assignee(Some(subject)) | Edit::Responsible(Some(subject)) => {
            return view! { <Avatar subject /> }.into_any();
        }
        Edit::Assignee(None) | Edit::Responsible(None) => LuCircleUser,
        Edit::Project(Some(id)) if store.project(id).is_some() => LuBox,
        Edit::Project(Some(_)) => LuLock,
        Edit::Project(None) => LuCircleDashed,
        Edit::AddLabels(_) | Edit::RemoveLabel(_) => LuTag,
        Edit::Due(_) => LuCalendar,
        Edit::Goal(_) => LuTarget,
    };
    view! { <Icon glyph class="size-4.5 stroke-[1.5] text-soft" /> }.into_any()
}
