//! Asks whether a command line may act as the person who is signed in.

use foldback_api::{approve_cli_challenge, cancel_cli_challenge, get_cli_challenge, get_me};
use foldback_model::accounts::{Challenge, ChallengePath, ChallengeStatus, GetMe};
use foldback_model::{ApiError, ApiResult};
use leptos::prelude::*;

use super::parts::{Heading, UnusableLink, if_usable};
use crate::address::{use_parameter, use_segment};
use crate::components::ActionButton;
use crate::data::{Loaded, Query, use_command, use_query};
use crate::shell::Doorway;

const NOUN: &str = "Sign-in request";

shows!(Challenge);

/// Your email address, and the request unless it is unknown.
type Request = (String, Option<Challenge>);

async fn load(path: ApiResult<ChallengePath>) -> ApiResult<Request> {
    let me = get_me(GetMe {}).await?;
    let challenge = if_usable(get_cli_challenge(path?).await)?;
    Ok((me.user.email, challenge))
}

#[component]
pub fn CliLoginPage() -> impl IntoView {
    let id = use_segment("id", NOUN);
    let token = use_parameter("token");
    let path = Memo::new(move |_| {
        Ok(ChallengePath {
            id: id.clone()?,
            token: token
                .read()
                .parse()
                .map_err(|_| ApiError::not_found(NOUN))?,
        })
    });
    let query = use_query(move || path.get(), |_, path| load(path));
    let content = move |request: Signal<Request>| {
        move || {
            if let (email, Some(challenge)) = request.get() {
                return view! { <Consent query path email challenge /> }.into_any();
            }
            let hint = "Run the command again.";
            view! { <UnusableLink title="This request is unknown" hint /> }.into_any()
        }
    };
    view! {
        <Doorway>
            <Loaded query children=content />
        </Doorway>
    }
}

#[component]
fn Consent(
    query: Query<Request>,
    path: Memo<ApiResult<ChallengePath>>,
    email: String,
    challenge: Challenge,
) -> impl IntoView {
    let approve = use_command(move |_| async move {
        let approved = approve_cli_challenge(path.get_untracked()?).await;
        query.refresh().await;
        approved.map(drop)
    });
    let refuse = use_command(move |_| async move {
        cancel_cli_challenge(path.get_untracked()?).await?;
        query.refresh().await;
        Ok(())
    });
    let warning = format!(
        "It will act as {email} for 90 days, and read all that you read. Approve only if you started it yourself."
    );
    let (title, hint) = match challenge.status {
        ChallengeStatus::Pending => ("Sign in a command line?", warning.as_str()),
        ChallengeStatus::Approved => (
            "Signed in",
            "Go back to your terminal. You can revoke its key under Account and keys.",
        ),
        ChallengeStatus::Cancelled => ("Sign-in refused", "The command line got no access."),
        ChallengeStatus::Expired => ("This request has expired", "Run the command again."),
    };
    let buttons = (challenge.status == ChallengeStatus::Pending).then(|| {
        view! {
            <div class="grid grid-cols-2 gap-2">
                <ActionButton action=refuse>"Refuse"</ActionButton>
                <ActionButton action=approve class="primary">
                    "Approve"
                </ActionButton>
            </div>
        }
    });
    view! {
        <Heading title hint=hint.to_owned() />
        <dl class="properties grid-cols-[5rem_minmax(0,1fr)] rounded-lg border bg-shade p-3">
            <dt>"Client"</dt>
            <dd class="wrap-anywhere">{challenge.client_name}</dd>
            <dt>"Command"</dt>
            <dd class="font-mono text-xs wrap-anywhere">{challenge.command}</dd>
        </dl>
        {buttons}
    }
}
