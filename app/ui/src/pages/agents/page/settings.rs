//! The tab with an agent's settings, its permissions and its keys.

use foldback_model::ApiResult;
use foldback_model::agents::Agent;
use leptos::prelude::*;

use super::Page;
use super::instructions::is_of_instructions;
use super::keys::Keys;
use super::overview::settings_of;
use super::permissions::Permissions;
use super::save_bar::SaveBar;
use crate::components::fields::FieldRows;
use crate::components::{Form, Section};
use crate::data::{part, use_save};
use crate::overlays::{Overlays, use_overlays};
use crate::pages::agents::form::{
    AgentForm, BudgetField, ConnectionDialog, ProfileFields, ReasonField, RunningFields,
};
use crate::pages::agents::saving::Edit;

/// The form, and the revision that it was filled from.
#[derive(Clone, Copy)]
pub(super) struct SettingsDraft {
    form: AgentForm,
    base_revision: RwSignal<i32>,
}

impl SettingsDraft {
    /// It takes up other people's changes whenever the form holds no edit.
    pub fn following(agent: Signal<Agent>) -> Self {
        let first = agent.get_untracked();
        let draft = Self {
            form: AgentForm::new(Some(&first.config)),
            base_revision: RwSignal::new(first.revision_number),
        };
        Effect::new(move || {
            let agent = agent.get();
            let is_newer = agent.revision_number > draft.base_revision.get_untracked();
            if is_newer && !draft.form.is_edited() {
                draft.fill(&agent);
            }
        });
        draft
    }

    fn fill(self, agent: &Agent) {
        self.form.fill(&agent.config);
        self.base_revision.set(agent.revision_number);
    }

    pub fn is_edited(self) -> bool {
        self.form.is_edited()
    }

    /// It reads the form at once. The future gives false if the person thought better of it.
    pub fn save(self, page: Page, overlays: Overlays) -> impl Future<Output = ApiResult<bool>> {
        let form = self.form;
        let changes = form.changes();
        let base_revision = self.base_revision.get();
        async move {
            let fields = changes?;
            if fields.is_empty() {
                return Ok(true);
            }
            let edit = Edit {
                agent_id: page.id,
                base_revision,
                fields: fields.clone(),
                is_affected_by: |change| {
                    change.path[0] != "permissions" && !is_of_instructions(change)
                },
            };
            let Some(saved) = edit.save(overlays).await? else {
                return Ok(false);
            };
            // What was typed during the save stays.
            if !self.base_revision.is_disposed() && untrack(|| form.changes()) == Ok(fields) {
                self.fill(&saved);
            }
            page.query.refresh().await;
            overlays.say(format!("Saved as revision {}", saved.revision_number));
            Ok(true)
        }
    }
}

#[component]
pub(super) fn Settings(page: Page, draft: SettingsDraft) -> impl IntoView {
    let read_only = move || {
        view! {
            <Section title="Configuration">
                <FieldRows fields=part(page.agent, settings_of) />
            </Section>
        }
    };
    view! {
        <div class="grid grid-cols-1 items-start gap-8 xl:grid-cols-[minmax(0,1fr)_19rem]">
            <Show when=move || page.may_edit.get() fallback=read_only>
                <SettingsForm page draft />
            </Show>
            <div class="grid grid-cols-1 gap-7 xl:border-l xl:pl-6">
                <Permissions page />
                <Keys page />
            </div>
        </div>
    }
}

#[component]
fn SettingsForm(page: Page, draft: SettingsDraft) -> impl IntoView {
    let overlays = use_overlays();
    let form = draft.form;
    let choices = part(page.data, |data| data.choices.clone());
    let reload = Callback::new(move |()| page.query.refresh_soon());
    let is_edited = Memo::new(move |_| form.is_edited());
    let save = use_save(move |_| {
        let saving = draft.save(page, overlays);
        async move { saving.await.map(drop) }
    });
    view! {
        <Form save class="grid grid-cols-1 gap-7">
            <Section title="Profile">
                <div class="grid grid-cols-1 gap-4">
                    <ProfileFields form agent_id=page.id />
                    <BudgetField form />
                </div>
            </Section>
            <Section title="How it runs">
                <div class="grid grid-cols-1 gap-4">
                    <RunningFields form choices reload />
                </div>
            </Section>
            <Show when=move || is_edited.get()>
                <SaveBar
                    save
                    on_discard=Callback::new(move |()| draft.fill(&page.agent.get()))
                    class="floating bottom-3 p-3"
                >
                    <ReasonField form />
                </SaveBar>
            </Show>
        </Form>
        <ConnectionDialog form />
    }
}
