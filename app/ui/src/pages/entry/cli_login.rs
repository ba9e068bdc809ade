//! Asks whether a command line may act as the user.

use foldback_api::{approve_cli_challenge, cancel_cli_challenge, get_cli_challenge, get_me};
use foldback_model::accounts::{Challenge, ChallengePath, ChallengeStatus, GetMe, User};
use foldback_model::{ApiError, ApiResult};
use leptos::prelude::*;

use crate::components::{Fields, Form, Heading};
use crate::page::{Address, bare_page};
use crate::screen::Then;
use crate::shell::Doorway;

const NOUN: &str = "Sign-in request";

#[component]
pub fn CliLoginPage() -> impl IntoView {
    bare_page(load, view)
}

fn path(address: &Address) -> ApiResult<ChallengePath> {
    let token = address
        .option("token")?
        .ok_or_else(|| ApiError::not_found(NOUN))?;
    Ok(ChallengePath {
        id: address.segment("id", NOUN)?,
        token,
    })
}

async fn load(address: Address) -> ApiResult<(User, Challenge)> {
    Ok((
        get_me(GetMe {}).await?.user,
        get_cli_challenge(path(&address)?).await?,
    ))
}

fn view((user, challenge): (User, Challenge), address: Address) -> impl IntoView {
    let submit = move |fields: Fields| {
        let path = path(&address);
        async move {
            if fields.verb() == "Approve" {
                approve_cli_challenge(path?).await
            } else {
                cancel_cli_challenge(path?).await
            }
            .map(|_| Then::Refresh)
        }
    };
    let (title, text) = match challenge.status {
        ChallengeStatus::Pending => (
            "Sign in a command line?",
            format!(
                "It will act as {} for 90 days, and read all that you read. Approve only if you started it yourself.",
                user.email
            ),
        ),
        ChallengeStatus::Approved => (
            "Signed in",
            "Go back to your terminal. You can revoke its key under Account and keys.".into(),
        ),
        ChallengeStatus::Cancelled => ("Sign-in refused", "The command line got no access.".into()),
        ChallengeStatus::Expired => ("This request has expired", "Run the command again.".into()),
    };
    let waits = challenge.status == ChallengeStatus::Pending;
    view! {
        <Doorway>
            <Heading title />
            <p class="text-soft">{text}</p>
            <dl class="properties">
                <dt>"Client"</dt>
                <dd class="wrap-anywhere">{challenge.client_name}</dd>
                <dt>"Command"</dt>
                <dd class="font-mono text-xs wrap-anywhere">{challenge.command}</dd>
            </dl>
            {waits
                .then(|| {
                    view! {
                        <Form verb="Approve" others=&["Refuse"] submit>
                            ""
                        </Form>
                    }
                })}
        </Doorway>
    }
}
