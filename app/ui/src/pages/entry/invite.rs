use foldback_api::{accept_invitation, get_invitation, get_me, sign_up};
use foldback_model::ApiResult;
use foldback_model::accounts::{GetMe, SignUp, User};
use foldback_model::companies::{AcceptInvitation, GetInvitation, InvitationOffer};
use leptos::prelude::*;

use super::NewAccountFields;
use crate::components::{Fields, Form, Heading};
use crate::page::{Address, bare_page};
use crate::screen::Then;
use crate::shell::Doorway;

#[component]
pub fn InvitePage() -> impl IntoView {
    bare_page(load, view)
}

async fn load(address: Address) -> ApiResult<(InvitationOffer, Option<User>)> {
    let offer = get_invitation(GetInvitation {
        token: address.segment("token", "Invitation")?,
    })
    .await?;
    Ok((offer, get_me(GetMe {}).await.ok().map(|me| me.user)))
}

fn view((offer, user): (InvitationOffer, Option<User>), address: Address) -> impl IntoView {
    let sign_in = format!(
        "/sign-in?next=/invite/{}",
        address
            .segment::<String>("token", "Invitation")
            .unwrap_or_default()
    );
    let signed_in = user.is_some();
    let submit = move |fields: Fields| {
        let token = address.segment("token", "Invitation");
        async move {
            if signed_in {
                let company = accept_invitation(AcceptInvitation { token: token? }).await?;
                return Ok(Then::Go(format!("/{}/issues", company.issue_prefix)));
            }
            let name = fields.get("Your name")?;
            let email = fields.get("Email")?;
            let password = fields.get("Password")?;
            sign_up(SignUp {
                token: token?,
                name,
                email,
                password,
            })
            .await?;
            Ok(Then::Go("/".into()))
        }
    };
    let (fields, other_way) = match user {
        Some(user) => (
            view! { <p>"You are signed in as " <b>{user.email}</b> "."</p> }.into_any(),
            "Use another account",
        ),
        None => (
            view! { <NewAccountFields email=offer.email.unwrap_or_default() /> }.into_any(),
            "I have an account",
        ),
    };
    view! {
        <Doorway>
            <Heading title=format!("Join {}", offer.company_name) />
            <p class="text-soft">"You are invited with the role " {offer.role.to_string()} "."</p>
            <Form verb="Join" submit>
                {fields}
            </Form>
            <a class="link justify-self-start" href=sign_in>
                {other_way}
            </a>
        </Doorway>
    }
}
