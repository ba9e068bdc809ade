//! A task's fields, each saved as it is changed.

use foldback_model::IssueId;
use foldback_model::issues::UpdateIssue;
use icondata_lu::{LuCircleDashed, LuLock};
use leptos::ev::MouseEvent;
use leptos::html::Dl;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::loading::OpenTask;
use crate::components::task_edits::{Property, PropertyButton, use_task_edits};
use crate::components::{Ago, Icon, Name, PickerButton, StatusIcon};
use crate::data::part;
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::shell::use_shortcut;
use crate::store::use_store;

const SHORTCUTS: [(&str, Property); 3] = [
    ("s", Property::Status),
    ("p", Property::Priority),
    ("a", Property::Assignee),
];

#[component]
pub fn Properties(task: OpenTask) -> impl IntoView {
    let store = use_store();
    let list = NodeRef::<Dl>::new();
    for (key, property) in SHORTCUTS {
        use_shortcut(key, move || {
            list.get_untracked()
                .is_some_and(|list| press(&list, property).is_some())
        });
    }

    let is_unmanaged = Signal::derive(move || !task.can_manage.get());
    let is_fixed =
        Signal::derive(move || task.issue.read().visibility.is_private() && is_unmanaged.get());
    let row = move |property: Property, disabled: Signal<bool>| {
        view! {
            <dt>{property.label()}</dt>
            <dd>
                <PropertyButton task=task.issue property labelled=true disabled />
            </dd>
        }
        .into_any()
    };
    let never = Signal::stored(false);
    let issue = task.issue.get_untracked();
    let creator = issue.creator().map(|subject| {
        view! {
            " by "
            <Name subject />
        }
    });
    view! {
        <dl
            node_ref=list
            class="task-properties rounded-md"
            class:refused=move || store.was_refused(task.id)
        >
            {row(Property::Status, never)}
            {row(Property::Priority, never)}
            {row(Property::Assignee, never)}
            {row(Property::Responsible, is_unmanaged)}
            {row(Property::Project, is_fixed)}
            <dt>"Parent"</dt>
            <dd>
                <Parent task is_fixed />
            </dd>
            <dt>"Created"</dt>
            <dd class="px-2 py-1 text-soft">
                <span class="min-w-0 wrap-anywhere">
                    <Ago time=issue.created_at />
                    {creator}
                </span>
            </dd>
        </dl>
    }
}

/// Presses the property's button in the subtask that has the focus, or else in `list`.
fn press(list: &web_sys::Element, property: Property) -> Option<()> {
    let selector = format!("[data-property={}]:enabled", property.key());
    let row = document()
        .active_element()
        .and_then(|focus| focus.closest("li").ok()?);
    let mut buttons = row
        .iter()
        .chain([list])
        .flat_map(|place| dom::find_all(place, &selector));
    buttons.next()?.click();
    Some(())
}

#[component]
fn Parent(task: OpenTask, is_fixed: Signal<bool>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let edits = use_task_edits();
    let parent_id = part(task.issue, |issue| issue.parent_id);
    let parent = part(task.sections, |sections| {
        sections.detail.ancestors.first().cloned()
    });
    let is_hidden = part(task.sections, |sections| {
        sections.detail.issue.parent_id.is_some()
    });

    let open = move |click: MouseEvent| {
        let id = task.id;
        let others = Picker::tasks("Parent", store)
            .filter_map(move |other| (other.id != id).then_some(Some(other.id)));
        let none = Item::new(None::<IssueId>, "No parent").mark(Mark::Icon(LuCircleDashed));
        let picker = others.first(none).current(parent_id.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(chosen) = choice.await
                && let Some(issue) = task.issue.try_get_untracked()
                && chosen != issue.parent_id
            {
                let mut update = UpdateIssue::of(id);
                update.parent_id = chosen.map(Into::into).into();
                edits.save(issue, update);
            }
        });
    };
    // The breadcrumb follows a move even while the socket is down.
    Effect::watch(
        move || parent_id.get(),
        move |_, _, _| task.refresh_soon(),
        false,
    );

    let face = move || {
        let icon =
            |glyph| view! { <Icon glyph class="size-4.5 stroke-[1.5] text-soft" /> }.into_any();
        let (sign, text) = match parent.get() {
            Some(parent) => (
                view! { <StatusIcon status=parent.status /> }.into_any(),
                format!("{} {}", parent.identifier, parent.title),
            ),
            None if is_hidden.get() => (icon(LuLock), "A private task".into()),
            None => (icon(LuCircleDashed), "No parent".into()),
        };
        view! {
            <span aria-hidden="true" class="grid w-5 shrink-0 place-items-center">
                {sign}
            </span>
            <span class="truncate" class:text-soft=parent.read().is_none()>
                {text}
            </span>
        }
    };
    let disabled = Signal::derive(move || is_fixed.get() || !store.may_write());
    view! {
        <PickerButton label="Parent" class="property" disabled on:click=open>
            {face}
        </PickerButton>
    }
}
