//! The fields that say who an agent is.

use foldback_model::agents::AgentRole;
use foldback_model::{AgentId, Subject, SubjectType};
use icondata_lu::LuUsers;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{AgentForm, Choices, RunningFields};
use crate::components::{Icon, Person, PickerButton, Select, TextArea, TextInput};
use crate::data::{Entity, Loaded, use_query};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::use_store;

pub const INSTRUCTIONS_HINT: &str =
    "Every run is given these, together with its task. Everyone in the company can read them.";
pub const INSTRUCTIONS_PLACEHOLDER: &str =
    "Say what it does, how it should work, and when it should ask a person. Markdown is fine.";

/// All of the form's fields, for a dialog.
#[component]
pub fn AgentFields(form: AgentForm, agent_id: AgentId) -> impl IntoView {
    let query = use_query(|| (), |shell, ()| Choices::load(shell.company.id))
        .refresh_on(|change, _| change.entity() == Some(Entity::Connection));
    let reload = Callback::new(move |()| query.refresh_soon());
    let running = move |choices: Signal<Choices>| view! { <RunningFields form choices reload /> };
    view! {
        <ProfileFields form agent_id />
        <Loaded query inline=true children=running />
        <InstructionsField form />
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
        <TextArea
            field=form.description
            class="min-h-8 py-1"
            placeholder="Optional. What it does, in a sentence or two."
        />
    }
}

#[component]
pub fn InstructionsField(form: AgentForm) -> impl IntoView {
    view! {
        <TextArea
            field=form.instructions
            class="min-h-56 p-3"
            placeholder=INSTRUCTIONS_PLACEHOLDER
            hint=INSTRUCTIONS_HINT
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
