use foldback_api::update_company;
use foldback_model::Cents;
use foldback_model::companies::{Company, Role, UpdateCompany};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Fields, Form, Heading, Input, Select, TextArea, cents, dollars};
use crate::page::{Address, page, require_role};
use crate::screen::{Then, screen};

#[component]
pub fn SettingsPage() -> impl IntoView {
    page(
        |address: Address| async move {
            Ok((require_role(address.workspace().await?, Role::Admin)?, ()))
        },
        |workspace, (), _| view(workspace),
    )
}

fn view(workspace: &Workspace) -> AnyView {
    let screen = screen();
    let Company {
        id,
        name,
        description,
        require_board_approval_for_new_agents: approves,
        ..
    } = workspace.company.clone();
    let submit = move |fields: Fields| async move {
        update_company(UpdateCompany {
            company_id: id,
            name: Some(fields.get("Company name")?),
            description: fields.option("Description")?.into(),
            require_board_approval_for_new_agents: fields.option("New agents")?,
            budget_monthly_cents: cents(&fields, "Monthly budget")?.or(Some(Cents::clamped(0))),
        })
        .await?;
        screen.say("Saved");
        Ok(Then::Refresh)
    };
    let budget = Some(workspace.company.budget_monthly_cents.into())
        .filter(|cents| *cents > 0)
        .map(dollars)
        .unwrap_or_default();
    let hiring = vec![
        ("true".into(), "Wait for the board's approval".into()),
        ("false".into(), "Start at once".into()),
    ];
    view! {
        <div class="grid max-w-2xl grid-cols-1 gap-5">
            <Heading title="Settings" />
            <Form verb="Save" submit>
                <Input label="Company name" value=name />
                <TextArea
                    label="Description"
                    placeholder="What it does"
                    value=description.unwrap_or_default()
                />
                <Select label="New agents" options=hiring value=approves.to_string() />
                <Input
                    label="Monthly budget"
                    placeholder="Dollars for all agents together; empty for no limit"
                    value=budget
                    optional=true
                />
            </Form>
        </div>
    }
    .into_any()
}
