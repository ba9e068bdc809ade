//! The forms that connect a Slack workspace or a webhook, and that replace a bot token.

use foldback_api::{create_receiver, update_receiver};
use foldback_model::ReceiverId;
use foldback_model::messaging::{CreateReceiver, ReceiverKind, UpdateReceiver};
use leptos::prelude::*;

use super::PageState;
use crate::components::keys::explain_lost_secret;
use crate::components::{Field, Form, TextInput};
use crate::data::{Save, use_save};
use crate::overlays::use_overlays;
use crate::store::use_store;

#[derive(Clone, Copy)]
struct Fields {
    name: Field,
    url: Field,
    /// Slack's alone.
    token: Option<Field>,
}

fn use_connect(page: PageState, kind: ReceiverKind, fields: Fields, close: Callback<()>) -> Save {
    let store = use_store();
    use_save(move |idempotency_key| async move {
        let request = CreateReceiver {
            company_id: store.company_id(),
            kind,
            name: fields.name.parse()?,
            url: fields.url.optional()?,
            token: fields.token.map(Field::parse).transpose()?,
            idempotency_key,
        };
        let created = create_receiver(request).await.map_err(explain_lost_secret);
        page.query.refresh_soon();
        if let Some(secret) = created?.secret {
            page.secret.try_set(Some(secret));
        }
        close.try_run(());
        Ok(())
    })
}

#[component]
pub(super) fn SlackForm(page: PageState, close: Callback<()>) -> impl IntoView {
    let token = Field::new("Bot token");
    let fields = Fields {
        name: Field::new("Workspace name"),
        url: Field::new("API address"),
        token: Some(token),
    };
    let save = use_connect(page, ReceiverKind::Slack, fields, close);
    view! {
        <Form save verb="Connect workspace" cancel=close>
            <TextInput field=fields.name autofocus=true />
            <TextInput
                field=token
                kind="password"
                placeholder="xoxb-…"
                hint="Of a Slack app with the scope chat:write."
            />
            <TextInput
                field=fields.url
                optional=true
                placeholder="https://slack.com/api"
                hint="Leave it empty for Slack's own."
            />
        </Form>
    }
}

#[component]
pub(super) fn WebhookForm(page: PageState, close: Callback<()>) -> impl IntoView {
    let fields = Fields {
        name: Field::new("Webhook name"),
        url: Field::new("URL"),
        token: None,
    };
    let save = use_connect(page, ReceiverKind::Webhook, fields, close);
    view! {
        <Form save verb="Connect webhook" cancel=close>
            <TextInput field=fields.name autofocus=true />
            <TextInput
                field=fields.url
                placeholder="https://…"
                hint="You get a secret with which it can check each message."
            />
        </Form>
    }
}

#[component]
pub fn TokenForm(id: ReceiverId, close: Callback<()>) -> impl IntoView {
    let overlays = use_overlays();
    let token = Field::new("New bot token");
    let save = use_save(move |_| async move {
        let update = UpdateReceiver {
            id,
            enabled: None,
            token: Some(token.parse()?),
        };
        update_receiver(update).await?;
        overlays.say("Token replaced");
        close.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Save token" cancel=close>
            <TextInput field=token kind="password" placeholder="xoxb-…" autofocus=true />
        </Form>
    }
}
