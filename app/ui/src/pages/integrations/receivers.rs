//! Slack workspaces and webhooks.

use foldback_api::{create_receiver, delete_receiver, update_receiver};
use foldback_model::messaging::{CreateReceiver, Receiver, ReceiverKind, UpdateReceiver};
use foldback_model::overview::Workspace;
use foldback_model::{Choice, RecordPath};
use leptos::prelude::*;

use super::channels;
use crate::components::{Button, Disclosure, Fields, Form, Input, Section, keyed_rows};
use crate::screen::{Question, Then, screen};

pub fn view(workspace: &Workspace, receivers: Vec<Receiver>) -> AnyView {
    let company_id = workspace.company.id;
    let secret = screen().secret;
    let connect = move |kind, [name, url]: [&'static str; 2]| {
        move |fields: Fields| async move {
            let name = fields.get(name)?;
            let url = fields.option(url)?;
            let token = fields.option("Bot token")?;
            let receiver = CreateReceiver {
                company_id,
                kind,
                name,
                url,
                token,
                idempotency_key: None,
            };
            secret.set(create_receiver(receiver).await?.secret);
            Ok(Then::Refresh)
        }
    };
    view! {
        <Section
            title="Chat"
            hint="A channel gets open work only. A direct message goes only to someone who can read the task, and names a private one only by its identifier."
        >
            {keyed_rows(receivers, |receiver| receiver.id, card)}
            <div class="actions">
                <Disclosure label="Connect Slack">
                    <Form
                        verb="Connect workspace"
                        submit=connect(ReceiverKind::Slack, ["Workspace name", "API address"])
                    >
                        <Input label="Workspace name" />
                        <Input
                            label="Bot token"
                            kind="password"
                            placeholder="xoxb-…, with the scope chat:write"
                        />
                        <Input
                            label="API address"
                            placeholder="Optional: https://slack.com/api"
                            optional=true
                        />
                    </Form>
                </Disclosure>
                <Disclosure label="Connect a webhook">
                    <Form
                        verb="Connect webhook"
                        submit=connect(ReceiverKind::Webhook, ["Webhook name", "URL"])
                    >
                        <Input label="Webhook name" />
                        <Input label="URL" placeholder="https://…" />
                    </Form>
                </Disclosure>
            </div>
        </Section>
    }
    .into_any()
}

fn card(receiver: Receiver) -> AnyView {
    let Receiver { id, enabled, .. } = receiver;
    let update = move |enabled, token| async move {
        update_receiver(UpdateReceiver { id, enabled, token })
            .await
            .map(|_| Then::Refresh)
    };
    let delete = move || async move {
        delete_receiver(RecordPath { id })
            .await
            .map(|_| Then::Refresh)
    };
    let text =
        "Its channels, the identities linked to it and its messages in the outbox go with it."
            .into();
    let question = Question {
        title: format!("Delete {}?", receiver.name),
        text,
        verb: "Delete",
    };
    let kind = if receiver.plugin_id.is_some() {
        "A plugin's webhook"
    } else {
        receiver.kind.label()
    };
    let new_token = (receiver.kind == ReceiverKind::Slack).then(|| {
        let submit = move |fields: Fields| async move {
            update(None, Some(fields.get("New bot token")?)).await
        };
        view! {
            <Disclosure label="Replace token">
                <Form verb="Save token" inline=true submit>
                    <Input label="New bot token" kind="password" />
                </Form>
            </Disclosure>
        }
    });
    let label = receiver.name.clone();
    view! {
        <section aria-label=label class="card grid grid-cols-1 gap-3 p-3">
            <div class="flex flex-wrap items-center gap-2">
                <div class="min-w-40 flex-1">
                    <h3 class="truncate font-medium">{receiver.name}</h3>
                    <p class="hint truncate">{format!("{kind} · {}", receiver.origin)}</p>
                </div>
                {(!enabled).then(|| view! { <span class="badge">"Disabled"</span> })}
                <Button action=move || update(
                    Some(!enabled),
                    None,
                )>{if enabled { "Disable" } else { "Enable" }}</Button>
                <Button class="danger" question action=delete>
                    "Delete"
                </Button>
            </div>
            {channels::rows(receiver.channels)}
            <div class="actions">
                <Disclosure label="Add channel">{channels::form(id, None)}</Disclosure>
                {new_token}
            </div>
        </section>
    }
    .into_any()
}
