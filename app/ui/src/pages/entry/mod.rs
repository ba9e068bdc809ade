//! The pages outside any company.

mod cli_login;
mod invite;
mod sign_in;

pub use cli_login::CliLoginPage;
use foldback_api::{create_company, get_me, set_password, set_up};
use foldback_model::accounts::{GetMe, SetPassword, SetUp};
use foldback_model::companies::CreateCompany;
use foldback_model::{ApiError, ApiResult};
pub use invite::InvitePage;
use leptos::prelude::*;
pub use sign_in::SignInPage;

use crate::components::{Fields, Form, Heading, Input};
use crate::page::{Address, bare_page};
use crate::screen::Then;
use crate::shell::Doorway;

#[component]
pub fn SetUpPage() -> impl IntoView {
    let address = Address::current();
    let submit = move |fields: Fields| async move {
        set_up(SetUp {
            token: untrack(address).segment("token", "Link")?,
            name: fields.get("Your name")?,
            email: fields.get("Email")?,
            password: fields.get("Password")?,
            company_name: fields.get("Company name")?,
        })
        .await?;
        Ok(Then::Go("/".into()))
    };
    view! {
        <Doorway>
            <Heading title="Create the first owner" />
            <Form verb="Create account" submit>
                <NewAccountFields email=String::new() />
                <Input label="Company name" autocomplete="organization" />
            </Form>
        </Doorway>
    }
}

#[component]
pub fn PasswordPage() -> impl IntoView {
    let address = Address::current();
    let submit = move |fields: Fields| async move {
        set_password(SetPassword {
            token: untrack(address).segment("token", "Link")?,
            password: fields.get("Password")?,
        })
        .await?;
        Ok(Then::Go("/".into()))
    };
    view! {
        <Doorway>
            <Heading title="Choose a password" />
            <Form verb="Save and sign in" submit>
                <Input
                    label="Password"
                    kind="password"
                    autocomplete="new-password"
                    placeholder="At least 8 characters"
                />
            </Form>
        </Doorway>
    }
}

#[component]
fn NewAccountFields(email: String) -> impl IntoView {
    view! {
        <Input label="Your name" autocomplete="name" />
        <Input label="Email" autocomplete="username" value=email />
        <Input
            label="Password"
            kind="password"
            autocomplete="new-password"
            placeholder="At least 8 characters"
        />
    }
}

#[component]
pub fn NewCompanyPage() -> impl IntoView {
    let submit = async |fields: Fields| {
        let name = fields.get("Company name")?;
        let company = create_company(CreateCompany {
            name,
            description: None,
            budget_monthly_cents: None,
            idempotency_key: None,
        })
        .await?;
        Ok(Then::Go(format!("/{}/issues", company.issue_prefix)))
    };
    bare_page(
        |_| get_me(GetMe {}),
        move |_, _| {
            view! {
                <Doorway>
                    <Heading title="Create a company" />
                    <p class="text-soft">
                        "You will own it. Companies share nothing with each other."
                    </p>
                    <Form verb="Create company" submit>
                        <Input label="Company name" />
                    </Form>
                    <a class="link justify-self-start" href="/">
                        "Back"
                    </a>
                </Doorway>
            }
        },
    )
}

#[component]
pub fn NotFoundPage() -> impl IntoView {
    bare_page(
        |_| async { ApiResult::<()>::Err(ApiError::not_found("Page")) },
        |(), _| (),
    )
}
