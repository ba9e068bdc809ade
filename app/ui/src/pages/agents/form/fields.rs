//! The fields that say who an agent is.

use foldback_api::get_agent_options;
use foldback_model::agents::{AgentOptions, AgentRole, GetAgentOptions};
use foldback_model::{AgentId, Subject, SubjectType};
use icondata_lu::LuUsers;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{AgentForm, RunningFields};
use crate::components::{Icon, Person, PickerButton, Select, TextArea, TextInput};
use crate::data::{Loaded, use_query};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::use_store;

shows!(AgentOptions);

/// All of the form's fields, for a dialog.
#[component]
pub fn AgentFields(form: AgentForm, agent_id: AgentId) -> impl IntoView {
    let options = use_query(
        || (),
        |shell, ()| {
            get_agent_options(GetAgentOptions {
                company_id: shell.company.id,
            })
        },
    );
    view! {
        <ProfileFields form agent_id />
        <InstructionsField form />
        <Loaded
            query=options
            inline=true
            children={move |options: Signal<AgentOptions>| view! { <RunningFields form options /> }}
        />
        <BudgetField form />
        <ReasonField form />
    }
}

#[component]
pub fn ProfileFields(
    form: AgentForm,
    #[prop(optional)] agent_id: Option<AgentId>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let pick_manager = move |click: leptos::ev::MouseEvent| {
        let picker = Picker::people("Reports to", store, Some(SubjectType::Agent))
            .filter_map(move |subject| {
                (subject.agent_id() != agent_id).then_some(subject.agent_id())
            })
            .first(Item::new(None, "The board").mark(Mark::Icon(LuUsers)))
            .current(form.manager.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(manager) = choice.await {
                form.manager.try_set(manager);
            }
        });
    };
    let manager = move || match form.manager.get() {
        Some(id) => view! { <Person subject=Subject::Agent(id) /> }.into_any(),
        None => view! {
            <Icon glyph=LuUsers class="text-soft" />
            "The board"
        }
        .into_any(),
    };
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <TextInput field=form.name />
            <TextInput field=form.title optional=true placeholder="Optional" />
            <Select label="Role" value=form.role options={Item::<AgentRole>::all()} />
            <div class="field">
                "Reports to" <PickerButton label="Reports to" on:click=pick_manager>
                    {manager}
                </PickerButton>
            </div>
        </div>
    }
}

#[component]
pub fn InstructionsField(form: AgentForm) -> impl IntoView {
    view! {
        <TextArea
            field=form.instructions
            class="min-h-32"
            placeholder="What it does, and how"
            hint="Every run is given these. Everyone in the company can read them."
        />
    }
}

#[component]
pub fn BudgetField(form: AgentForm) -> impl IntoView {
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <TextInput
                field=form.budget
                optional=true
                placeholder="No limit"
                hint="In dollars. It pauses when it has spent this much."
            />
        </div>
    }
}

#[component]
pub fn ReasonField(form: AgentForm) -> impl IntoView {
    view! {
        <TextInput
            field=form.reason
            optional=true
            placeholder="Optional. Everyone in the company can read it."
        />
    }
}
