use foldback_api::{get_health, sign_in};
use foldback_model::accounts::{BootstrapStatus, GetHealth, Health, SignIn};
use leptos::prelude::*;

use crate::components::{Fields, Form, Heading, Input};
use crate::page::{Address, bare_page};
use crate::screen::Then;
use crate::shell::Doorway;

#[component]
pub fn SignInPage() -> impl IntoView {
    bare_page(|_| get_health(GetHealth {}), view)
}

fn view(health: Health, address: Address) -> impl IntoView {
    let next = address.text("next");
    let submit = move |fields: Fields| {
        let next = if is_local(&next) {
            next.clone()
        } else {
            "/".into()
        };
        async move {
            sign_in(SignIn {
                email: fields.get("Email")?,
                password: fields.get("Password")?,
            })
            .await?;
            Ok(Then::Go(next))
        }
    };
    let unclaimed = (health.bootstrap_status == BootstrapStatus::Pending).then(|| {
        view! {
            <p class="notice">
                "Nobody has an account yet. Open the link that the server printed when it started."
            </p>
        }
    });
    view! {
        <Doorway>
            <Heading title="Sign in" />
            {unclaimed}
            <Form verb="Sign in" submit>
                <Input label="Email" autocomplete="username" />
                <Input label="Password" kind="password" autocomplete="current-password" />
            </Form>
        </Doorway>
    }
}

/// Browsers read `//host` and `/\host` as other sites, and skip control characters.
fn is_local(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && !path.contains(|c: char| c == '\\' || c.is_control())
}
