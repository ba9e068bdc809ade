//! Starting a company.

use foldback_api::{create_company, get_me};
use foldback_model::accounts::GetMe;
use foldback_model::companies::CreateCompany;
use leptos::prelude::*;

use super::parts::{Heading, Submit};
use crate::address::use_navigator;
use crate::components::{Field, Form, TextInput};
use crate::data::{Loaded, use_query, use_save};
use crate::shell::Doorway;

#[component]
pub fn NewCompanyPage() -> impl IntoView {
    // Someone who is not signed in is sent to do that first.
    let query = use_query(|| (), |_, ()| async { get_me(GetMe {}).await.map(drop) });
    view! {
        <Doorway>
            <Loaded query children=|_| view! { <CompanyForm /> } />
        </Doorway>
    }
}

#[component]
fn CompanyForm() -> impl IntoView {
    let navigator = use_navigator();
    let name = Field::new("Company name");
    let save = use_save(move |idempotency_key| async move {
        let company = CreateCompany {
            name: name.parse()?,
            description: None,
            budget_monthly_cents: None,
            idempotency_key,
        };
        let company = create_company(company).await?;
        navigator.go(&format!("/{}/issues", company.issue_prefix));
        Ok(())
    });
    view! {
        <Heading
            title="Create a company"
            hint="You will own it. Companies share nothing with each other."
        />
        <Form save>
            <TextInput field=name autocomplete="organization" autofocus=true />
            <Submit save verb="Create company" />
        </Form>
        <a class="button quiet" href="/">
            "Back"
        </a>
    }
}
