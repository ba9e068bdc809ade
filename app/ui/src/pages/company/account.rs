//! The user's own keys, chat identities and password.

use foldback_api::{
    change_password, create_board_key, list_board_keys, list_receivers, revoke_board_key,
};
use foldback_model::accounts::{
    BoardKey, ChangePassword, CreateBoardKey, ListBoardKeys, RevokeBoardKey,
};
use foldback_model::companies::GetCompany;
use foldback_model::messaging::Receiver;
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Patch};
use leptos::prelude::*;

use super::identities;
use crate::components::{
    Fields, Form, Heading, Input, KeyRow, Secret, Section, Select, key_rows, page_offset, pager,
    paging_limit,
};
use crate::page::{Address, page};
use crate::screen::{Then, screen};

type Data = (Vec<BoardKey>, Vec<Receiver>);

#[component]
pub fn AccountPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let keys = ListBoardKeys {
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    let workspace = address.workspace().await?;
    let data = futures::try_join!(
        list_board_keys(keys),
        list_receivers(GetCompany {
            company_id: workspace.company.id
        })
    )?;
    Ok((workspace, data))
}

fn view(workspace: &Workspace, (mut keys, receivers): Data, address: Address) -> AnyView {
    let screen = screen();
    let pager = pager(&mut keys, &address, ["Newer", "Older"]);
    let create = move |fields: Fields| async move {
        let expires_at = if fields.text("Lasts") == "forever" {
            Patch::Clear
        } else {
            Patch::Keep
        };
        let key = create_board_key(CreateBoardKey {
            name: fields.option("Key name")?,
            expires_at,
            idempotency_key: None,
        })
        .await?;
        screen.secret.set(Some(key.token));
        Ok(Then::Refresh)
    };
    let change = move |fields: Fields| async move {
        let current_password = Some(fields.get("Current password")?);
        let new_password = fields.get("New password")?;
        change_password(ChangePassword {
            current_password,
            new_password,
        })
        .await?;
        screen.say("Password changed. Your other sessions have ended.");
        Ok(Then::Refresh)
    };
    let row = |BoardKey {
                   id,
                   name,
                   expires_at,
                   last_used_at,
                   revoked_at,
                   ..
               }| KeyRow {
        id,
        name,
        note: None,
        expires_at,
        last_used_at,
        revoked: revoked_at.is_some(),
        may_revoke: true,
    };
    let revoke = async |key_id| {
        revoke_board_key(RevokeBoardKey { key_id })
            .await
            .map(|_| Then::Refresh)
    };
    let rows = key_rows(keys.into_iter().map(row).collect(), revoke);
    let lives = vec![
        (String::new(), "90 days".into()),
        ("forever".into(), "Until revoked".into()),
    ];
    let email = workspace.user.email.clone();
    view! {
        <div class="grid max-w-2xl grid-cols-1 gap-8">
            <Heading title="Account and keys">
                <span class="text-soft">{email}</span>
            </Heading>
            <Section
                title="Board keys"
                hint="A board key acts as you, in every company of yours. An agent's keys are on its page."
            >
                <Form verb="Create key" inline=true submit=create>
                    <Input label="Key name" placeholder="What will use it" />
                    <Select label="Lasts" options=lives />
                </Form>
                <Secret label="New key" />
                {rows}
                {pager}
            </Section>
            {identities::view(receivers)}
            <Section
                title="Password"
                hint="Changing it ends your other sessions, but not your keys."
            >
                <Form verb="Change password" inline=true submit=change>
                    <Input
                        label="Current password"
                        kind="password"
                        autocomplete="current-password"
                    />
                    <Input label="New password" kind="password" autocomplete="new-password" />
                </Form>
            </Section>
        </div>
    }
    .into_any()
}
