//! Signing in with a password.

use foldback_api::{get_health, sign_in};
use foldback_model::accounts::{BootstrapStatus, GetHealth, SignIn};
use leptos::prelude::*;

use super::parts::{Heading, Submit};
use crate::address::{use_navigator, use_parameter};
use crate::components::{Field, Form, TextInput};
use crate::data::{Loaded, use_query, use_save};
use crate::shell::Doorway;

#[component]
pub fn SignInPage() -> impl IntoView {
    let navigator = use_navigator();
    let next = use_parameter("next");
    let email = Field::new("Email");
    let password = Field::new("Password");
    let save = use_save(move |_| async move {
        let next = next.get_untracked();
        let credentials = SignIn {
            email: email.parse()?,
            password: password.parse()?,
        };
        sign_in(credentials).await?;
        navigator.go(if is_local(&next) { &next } else { "/" });
        Ok(())
    });
    let is_unclaimed = use_query(
        || (),
        |_, ()| async {
            Ok(get_health(GetHealth {}).await?.bootstrap_status == BootstrapStatus::Pending)
        },
    );
    let notice = |is_unclaimed: Signal<bool>| {
        is_unclaimed.get().then(|| {
            view! {
                <p class="notice plain">
                    "Nobody has an account yet. Open the link that the server printed when it started."
                </p>
            }
        })
    };
    view! {
        <Doorway>
            <Heading title="Sign in" />
            <Loaded query=is_unclaimed inline=true fallback=|| () children=notice />
            <Form save>
                <TextInput field=email autocomplete="username" />
                <TextInput field=password kind="password" autocomplete="current-password" />
                <Submit save verb="Sign in" />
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
