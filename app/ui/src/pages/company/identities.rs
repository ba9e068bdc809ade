//! Where the user gets direct messages.

use foldback_api::{confirm_identity, link_identity, unlink_identity};
use foldback_model::RecordPath;
use foldback_model::messaging::{
    ChatIdentity, ConfirmIdentity, LinkIdentity, Receiver, ReceiverKind,
};
use leptos::prelude::*;

use crate::components::{Button, Fields, Form, Input, Section, keyed_rows};
use crate::screen::Then;

pub fn view(mut receivers: Vec<Receiver>) -> Option<AnyView> {
    receivers.retain(|receiver| receiver.plugin_id.is_none());
    let hint =
        "Link yourself to get tasks as direct messages. Whoever runs the chat can read those.";
    (!receivers.is_empty()).then(|| {
        view! {
            <Section title="Chat identities" hint>
                <ul class="rows">{keyed_rows(receivers, |receiver| receiver.id, row)}</ul>
            </Section>
        }
        .into_any()
    })
}

fn row(
    Receiver {
        id,
        kind,
        name,
        identity,
        ..
    }: Receiver,
) -> AnyView {
    let label = if kind == ReceiverKind::Slack {
        "Your Slack member id"
    } else {
        "Your address there"
    };
    let link = move |fields: Fields| async move {
        link_identity(LinkIdentity {
            id,
            address: fields.get(label)?,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let confirm = move |fields: Fields| async move {
        confirm_identity(ConfirmIdentity {
            id,
            code: fields.get("Code")?,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let action = move || async move {
        unlink_identity(RecordPath { id })
            .await
            .map(|_| Then::Refresh)
    };
    let (state, undo, form) = match identity {
        None => (
            "Not linked".into(),
            None,
            view! {
                <Form verb="Send code" inline=true submit=link>
                    <Input label />
                </Form>
            }
            .into_any(),
        ),
        Some(ChatIdentity {
            address,
            verified: true,
        }) => (
            format!("Linked to {address}"),
            Some("Unlink"),
            ().into_any(),
        ),
        Some(ChatIdentity { address, .. }) => (
            format!("A code is on its way to {address}"),
            Some("Start again"),
            view! {
                <Form verb="Confirm" inline=true submit=confirm>
                    <Input label="Code" autocomplete="one-time-code" />
                </Form>
            }
            .into_any(),
        ),
    };
    view! {
        <li class="grid grid-cols-1 gap-2 p-3">
            <div class="flex items-center gap-3">
                <span class="truncate font-medium">{name}</span>
                <span class="hint grow wrap-anywhere">{state}</span>
                {undo
                    .map(|verb| {
                        view! {
                            <Button class="quiet" action>
                                {verb}
                            </Button>
                        }
                    })}
            </div>
            {form}
        </li>
    }
    .into_any()
}
