//! What an agent may do. Each change is saved at once.

use foldback_api::update_agent_permissions;
use foldback_model::agents::{self, UpdatePermissions};
use leptos::prelude::*;

use super::Page;
use super::data::AgentData;
use crate::components::Section;
use crate::data::part;
use crate::overlays::use_overlays;
use crate::store::use_store;

#[derive(Clone, Copy, PartialEq)]
enum Permission {
    Hire,
    Assign,
}

impl Permission {
    fn within(self, permissions: &mut agents::Permissions) -> &mut bool {
        match self {
            Self::Hire => &mut permissions.can_create_agents,
            Self::Assign => &mut permissions.can_assign_tasks,
        }
    }
}

#[component]
pub(super) fn Permissions(page: Page) -> impl IntoView {
    view! {
        <Section title="Permissions">
            <PermissionSwitch
                page
                permission=Permission::Hire
                label="May hire agents"
                hint="A hire never gets more than this agent has."
            />
            <PermissionSwitch
                page
                permission=Permission::Assign
                label="May assign tasks"
                hint="To people and to other agents."
            />
        </Section>
    }
}

#[component]
fn PermissionSwitch(
    page: Page,
    permission: Permission,
    label: &'static str,
    hint: &'static str,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let is_held = part(page.agent, move |agent| {
        let mut permissions = agent.config.permissions;
        *permission.within(&mut permissions)
    });
    let set = move |allowed: bool| {
        let update = UpdatePermissions {
            id: page.id.into(),
            company_id: None,
            can_create_agents: (permission == Permission::Hire).then_some(allowed),
            can_assign_tasks: (permission == Permission::Assign).then_some(allowed),
            reason: None,
            expected_revision: None,
        };
        let patch = move |data: &mut AgentData| {
            *permission.within(&mut data.detail.agent.config.permissions) = allowed
        };
        overlays.spawn(async move {
            page.query
                .optimistic(patch, update_agent_permissions(update))
                .await
                .map(drop)
        });
    };
    view! {
        <label class="check">
            <input
                type="checkbox"
                aria-label=label
                aria-description=hint
                checked=is_held.get_untracked()
                prop:checked=move || is_held.get()
                disabled=move || !page.may_edit.get() || !store.hydrated()
                on:change:target=move |event| set(event.target().checked())
            />
            <span class="grid gap-0.5">{label} <span class="hint">{hint}</span></span>
        </label>
    }
}
