//! The company's name, its budget, and how it hires.

use foldback_api::{get_company, update_company};
use foldback_model::companies::{Company, GetCompany, Role, UpdateCompany};
use foldback_model::{ApiResult, Cents};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::{Checkbox, Field, Form, Section, TextArea, TextInput};
use crate::data::{Entity, Loaded, Query, part, use_query, use_save};
use crate::overlays::use_overlays;
use crate::shell::{SettingsFrame, require_role};
use crate::store::use_store;
use crate::wording::dollars;

/// As the form shows them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Settings {
    name: String,
    description: String,
    budget: String,
    approves_hires: bool,
}

shows!(Settings);

impl From<Company> for Settings {
    fn from(company: Company) -> Self {
        let budget = match company.budget_monthly_cents {
            0 => String::new(),
            cents => dollars(cents.into()),
        };
        Self {
            name: company.name,
            description: company.description.unwrap_or_default(),
            budget,
            approves_hires: company.require_board_approval_for_new_agents,
        }
    }
}

#[component]
pub fn GeneralPage() -> impl IntoView {
    let query = use_query(
        || (),
        |shell, ()| async move {
            require_role(&shell, Role::Admin)?;
            let company_id = shell.company.id;
            get_company(GetCompany { company_id })
                .await
                .map(Settings::from)
        },
    )
    .refresh_on(|change, _| change.entity() == Some(Entity::Company));
    view! {
        <SettingsFrame title="General">
            <Loaded query let:stored>
                <SettingsForm query stored />
            </Loaded>
        </SettingsFrame>
    }
}

#[derive(Clone, Copy)]
struct Fields {
    name: Field,
    description: Field,
    budget: Field,
    approves_hires: RwSignal<bool>,
}

impl Fields {
    fn following(stored: Signal<Settings>) -> Self {
        let stored_approval = part(stored, |settings| settings.approves_hires);
        let approves_hires = RwSignal::new(stored_approval.get_untracked());
        Effect::watch(
            move || stored_approval.get(),
            move |now, _, _| approves_hires.set(*now),
            false,
        );
        Self {
            name: Field::following(
                "Company name",
                part(stored, |settings| settings.name.clone()),
            ),
            description: Field::following(
                "Description",
                part(stored, |settings| settings.description.clone()),
            ),
            budget: Field::following(
                "Monthly budget",
                part(stored, |settings| settings.budget.clone()),
            ),
            approves_hires,
        }
    }

    /// Sets only what differs, so that a save does not undo a colleague's change to another field.
    fn write_changes(self, stored: &Settings, update: &mut UpdateCompany) -> ApiResult<()> {
        if self.name.text.get_untracked() != stored.name {
            update.name = Some(self.name.parse()?);
        }
        if self.description.text.get_untracked() != stored.description {
            update.description = self.description.optional()?.into();
        }
        if self.budget.text.get_untracked() != stored.budget {
            update.budget_monthly_cents = Some(self.budget.cents()?.unwrap_or(Cents::clamped(0)));
        }
        let approves_hires = self.approves_hires.get_untracked();
        if approves_hires != stored.approves_hires {
            update.require_board_approval_for_new_agents = Some(approves_hires);
        }
        Ok(())
    }
}

#[component]
fn SettingsForm(query: Query<Settings>, stored: Signal<Settings>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let fields = Fields::following(stored);
    let save = use_save(move |_| async move {
        let mut update = UpdateCompany::of(store.company_id());
        fields.write_changes(&stored.get_untracked(), &mut update)?;
        update_company(update).await?;
        overlays.say("Saved");
        query.refresh().await;
        store.reload_shell().await
    });
    view! {
        <Form save verb="Save" class="grid max-w-xl grid-cols-1 gap-6">
            <Section title="Company">
                <div class="card grid grid-cols-1 gap-4 p-4">
                    <TextInput field=fields.name />
                    <TextArea field=fields.description placeholder="What it does" />
                </div>
            </Section>
            <Section title="Agents">
                <div class="card grid grid-cols-1 gap-4 p-4">
                    <TextInput
                        field=fields.budget
                        optional=true
                        placeholder="No limit"
                        hint="Dollars for all agents together. No run starts once they have spent it."
                    />
                    <Checkbox
                        label="New agents wait for the board's approval"
                        hint="Otherwise they start as soon as someone hires them."
                        checked=fields.approves_hires
                    />
                </div>
            </Section>
        </Form>
    }
}
