//! Joining a company, with a new account or with the one that is signed in.

use foldback_api::{accept_invitation, get_invitation, get_me, sign_up};
use foldback_model::accounts::{GetMe, SignUp};
use foldback_model::companies::{AcceptInvitation, GetInvitation, InvitationOffer};
use foldback_model::{ApiResult, Token};
use leptos::prelude::*;
use leptos_router::location::Url;
use serde::{Deserialize, Serialize};

use super::parts::{Heading, NewAccount, NewAccountFields, Submit, UnusableLink, if_usable};
use crate::address::{use_navigator, use_segment};
use crate::components::Form;
use crate::data::{Loaded, use_query, use_save};
use crate::shell::Doorway;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Invitation {
    token: Token,
    offer: InvitationOffer,
    signed_in_as: Option<String>,
}

shows!(Invitation);

async fn load(token: ApiResult<Token>) -> ApiResult<Invitation> {
    let token = token?;
    let offer = get_invitation(GetInvitation {
        token: token.clone(),
    })
    .await?;
    let me = get_me(GetMe {}).await.ok();
    Ok(Invitation {
        token,
        offer,
        signed_in_as: me.map(|me| me.user.email),
    })
}

#[component]
pub fn InvitePage() -> impl IntoView {
    let token = use_segment::<Token>("token", "Invitation");
    let query = use_query(
        move || token.clone(),
        |_, token| async move { if_usable(load(token).await) },
    );
    let content = |invitation: Signal<Option<Invitation>>| {
        if let Some(invitation) = invitation.get() {
            return view! { <Offer invitation /> }.into_any();
        }
        let hint =
            "It is unknown, used, withdrawn or expired. Ask whoever invited you for another.";
        view! { <UnusableLink title="This invitation no longer works" hint /> }.into_any()
    };
    view! {
        <Doorway>
            <Loaded query children=content />
        </Doorway>
    }
}

#[component]
fn Offer(invitation: Invitation) -> impl IntoView {
    let Invitation {
        token,
        offer,
        signed_in_as,
    } = invitation;
    let sign_in = format!("/sign-in?next={}", Url::escape(&format!("/invite/{token}")));
    let token = StoredValue::new(token);
    let other_way = if signed_in_as.is_some() {
        "Use another account"
    } else {
        "I have an account"
    };
    let form = match signed_in_as {
        Some(email) => view! { <AcceptForm token email /> }.into_any(),
        None => view! { <SignUpForm token email=offer.email.unwrap_or_default() /> }.into_any(),
    };
    view! {
        <Heading
            title=format!("Join {}", offer.company_name)
            hint=format!("You are invited with the role {}.", offer.role)
        />
        {form}
        <a class="button quiet" href=sign_in>
            {other_way}
        </a>
    }
}

#[component]
fn AcceptForm(token: StoredValue<Token>, email: String) -> impl IntoView {
    let navigator = use_navigator();
    let save = use_save(move |_| async move {
        let company = accept_invitation(AcceptInvitation {
            token: token.get_value(),
        })
        .await?;
        navigator.go(&format!("/{}/issues", company.issue_prefix));
        Ok(())
    });
    view! {
        <Form save>
            <p class="wrap-anywhere">
                "You are signed in as " <b class="font-medium">{email}</b> "."
            </p>
            <Submit save verb="Join" />
        </Form>
    }
}

#[component]
fn SignUpForm(token: StoredValue<Token>, email: String) -> impl IntoView {
    let navigator = use_navigator();
    let account = NewAccount::new(email);
    let save = use_save(move |_| async move {
        let person = SignUp {
            token: token.get_value(),
            name: account.name.parse()?,
            email: account.email.parse()?,
            password: account.password.parse()?,
        };
        sign_up(person).await?;
        navigator.go("/");
        Ok(())
    });
    view! {
        <Form save>
            <NewAccountFields account />
            <Submit save verb="Join" />
        </Form>
    }
}
