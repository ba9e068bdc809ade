//! Slack workspaces and webhooks.

use foldback_api::{delete_receiver, update_receiver};
use foldback_model::messaging::{Receiver, ReceiverKind, UpdateReceiver};
use foldback_model::{Choice, RecordPath};
use icondata_lu::{LuKeyRound, LuMessagesSquare, LuPlus, LuPower, LuTrash2, LuWebhook};
use leptos::prelude::*;

use super::channels::{ChannelForm, ChannelRow};
use super::connect::{SlackForm, TokenForm, WebhookForm};
use super::parts::{FormDialog, Opener, Summary};
use super::{Integrations, PageState};
use crate::components::{Button, Icon, Menu, MenuItem, Rows, Section};
use crate::data::{part, use_command};
use crate::overlays::{Question, use_overlays};

const HINT: &str = "Channels get open work only. No message holds private text.";

#[component]
pub(super) fn Receivers(page: PageState, data: Signal<Integrations>) -> impl IntoView {
    let slack = Opener::new();
    let webhook = Opener::new();
    let actions = move || {
        view! {
            <div class="flex flex-wrap gap-2">
                <Button on:click=move |_| slack.open()>
                    <Icon glyph=LuMessagesSquare class="size-3.5 text-soft" />
                    "Connect Slack"
                </Button>
                <Button on:click=move |_| webhook.open()>
                    <Icon glyph=LuWebhook class="size-3.5 text-soft" />
                    "Connect a webhook"
                </Button>
            </div>
        }
    };
    view! {
        <Section title="Chat" hint=HINT actions>
            <Rows
                each=part(data, |data| data.receivers.clone())
                key=|receiver| receiver.id
                let:receiver
            >
                <ReceiverCard page data receiver />
            </Rows>
            <Show when=move || data.read().receivers.is_empty()>
                <p class="notice plain">"No chat is connected."</p>
            </Show>
        </Section>
        <FormDialog opener=slack title="Connect Slack">
            <SlackForm page close=slack.close />
        </FormDialog>
        <FormDialog opener=webhook title="Connect a webhook">
            <WebhookForm page close=webhook.close />
        </FormDialog>
    }
}

#[component]
fn ReceiverCard(
    page: PageState,
    data: Signal<Integrations>,
    receiver: Signal<Receiver>,
) -> impl IntoView {
    let Receiver {
        id,
        kind,
        name,
        origin,
        plugin_id,
        ..
    } = receiver.get_untracked();
    let plugin_is_disabled = part(data, move |data| {
        data.plugins
            .iter()
            .any(|plugin| Some(plugin.id) == plugin_id && !plugin.enabled)
    });
    let is_active = Signal::derive(move || receiver.read().enabled && !plugin_is_disabled.get());
    let kind_name = if plugin_id.is_some() {
        "A plugin's webhook"
    } else {
        kind.label()
    };
    let facts = move || {
        let state = if plugin_is_disabled.get() {
            " · Nothing is sent while its plugin is disabled"
        } else if !is_active.get() {
            " · Nothing is sent"
        } else {
            ""
        };
        format!("{kind_name} · {origin}{state}")
    };
    let glyph = match kind {
        ReceiverKind::Slack => LuMessagesSquare,
        ReceiverKind::Webhook => LuWebhook,
    };
    let adding = Opener::new();
    let label = name.clone();
    view! {
        <section
            aria-label=label
            class="card divide-y overflow-hidden"
            class:bg-shade=move || !is_active.get()
        >
            <div class="row py-2.5">
                <Summary glyph name is_active>
                    {facts}
                </Summary>
                <ReceiverMenu page receiver />
            </div>
            <ul class="divide-y empty:hidden">
                <Rows
                    each=part(receiver, |receiver| receiver.channels.clone())
                    key=|channel| channel.id
                    let:channel
                >
                    <ChannelRow page channel is_active />
                </Rows>
            </ul>
            <div class="px-2 py-1.5">
                <Button class="quiet" on:click=move |_| adding.open()>
                    <Icon glyph=LuPlus class="size-3.5" />
                    "Add channel"
                </Button>
                <FormDialog opener=adding title="Add channel">
                    <ChannelForm page receiver_id=id close=adding.close />
                </FormDialog>
            </div>
        </section>
    }
}

#[component]
fn ReceiverMenu(page: PageState, receiver: Signal<Receiver>) -> impl IntoView {
    let overlays = use_overlays();
    let Receiver { id, kind, name, .. } = receiver.get_untracked();
    let toggle = move |_| {
        let enabled = !receiver.read_untracked().enabled;
        let show = move |data: &mut Integrations| {
            if let Some(receiver) = data.receivers.iter_mut().find(|receiver| receiver.id == id) {
                receiver.enabled = enabled;
            }
        };
        let update = UpdateReceiver {
            id,
            enabled: Some(enabled),
            token: None,
        };
        overlays.spawn(async move {
            page.query
                .optimistic(show, update_receiver(update))
                .await
                .map(drop)
        });
    };
    let delete = use_command(move |_| async move {
        let question = Question::new(
            format!("Delete {}?", receiver.read_untracked().name),
            "Delete",
        )
        .text(
            "Its channels, the identities linked to it and its messages in the outbox go with it.",
        )
        .dangerous();
        if overlays.confirm(question).await {
            delete_receiver(RecordPath { id }).await?;
            page.outbox.refresh_soon();
            page.query.refresh().await;
        }
        Ok(())
    });
    let replacing = Opener::new();
    let replace_token = (kind == ReceiverKind::Slack).then(|| {
        view! {
            <MenuItem glyph=LuKeyRound on:click=move |_| replacing.open()>
                "Replace token"
            </MenuItem>
        }
    });
    let dialog_title = format!("Replace the token of {name}");
    view! {
        <Menu label=format!("Actions for {name}")>
            <MenuItem glyph=LuPower on:click=toggle>
                {move || if receiver.read().enabled { "Disable" } else { "Enable" }}
            </MenuItem>
            {replace_token}
            <hr />
            <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                "Delete"
            </MenuItem>
        </Menu>
        <FormDialog opener=replacing title=dialog_title>
            <TokenForm id close=replacing.close />
        </FormDialog>
    }
}
