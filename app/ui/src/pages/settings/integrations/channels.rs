//! A receiver's channels, with what each subscribes to.

use foldback_api::{add_channel, delete_channel, put_channel, send_digest};
use foldback_model::messaging::{Channel, DigestPeriod, MessageKind, PutChannel, SendDigest};
use foldback_model::{Bounded, Choice, ReceiverId, RecordPath};
use icondata_lu::{LuHash, LuPencil, LuTrash2};
use leptos::prelude::*;

use super::PageState;
use super::parts::{Checkboxes, FormDialog, Opener, Ticks};
use crate::components::{ActionButton, Field, Form, Icon, Menu, MenuItem, Select, TextInput};
use crate::data::{use_command, use_save};
use crate::overlays::{Item, Question, use_overlays};

#[component]
pub(super) fn ChannelRow(
    page: PageState,
    channel: Signal<Channel>,
    is_active: Signal<bool>,
) -> impl IntoView {
    let overlays = use_overlays();
    let Channel {
        id,
        receiver_id,
        address,
        ..
    } = channel.get_untracked();
    let send = use_command(move |idempotency_key| async move {
        let address = channel.get_untracked().address;
        send_digest(SendDigest {
            id,
            idempotency_key,
        })
        .await?;
        overlays.say(format!("A digest is on its way to {address}."));
        page.outbox.refresh().await;
        Ok(())
    });
    let remove = use_command(move |_| async move {
        let question = Question::new(
            format!("Remove {}?", channel.read_untracked().address),
            "Remove",
        )
        .text("Nothing more is posted there, and its messages leave the outbox.")
        .dangerous();
        if overlays.confirm(question).await {
            delete_channel(RecordPath { id }).await?;
            page.outbox.refresh_soon();
            page.query.refresh().await;
        }
        Ok(())
    });
    let editing = Opener::new();
    let menu_label = format!("Actions for {address}");
    let dialog_title = format!("Edit {address}");
    view! {
        <li class="row py-2">
            <span class="grid w-8 shrink-0 place-items-center text-soft max-md:hidden">
                <Icon glyph=LuHash class="size-3.5" />
            </span>
            <div class="min-w-0 grow">
                <p class="truncate font-medium" class:text-soft=move || !is_active.get()>
                    {address}
                </p>
                <p class="hint">{move || subscriptions(&channel.read())}</p>
            </div>
            <ActionButton
                action=send
                class="quiet"
                disabled=Signal::derive(move || !is_active.get())
            >
                "Send digest"
            </ActionButton>
            <Menu label=menu_label>
                <MenuItem glyph=LuPencil on:click=move |_| editing.open()>
                    "Edit"
                </MenuItem>
                <MenuItem glyph=LuTrash2 danger=true on:click=move |_| remove.run()>
                    "Remove"
                </MenuItem>
            </Menu>
            <FormDialog opener=editing title=dialog_title>
                <ChannelForm page receiver_id channel close=editing.close />
            </FormDialog>
        </li>
    }
}

fn subscriptions(channel: &Channel) -> String {
    let mut words = Vec::from_iter(channel.events.iter().map(|event| event.label().to_owned()));
    if let Some(period) = channel.digest {
        words.push(format!(
            "Digest: {} at {}:00 UTC",
            period.label(),
            channel.digest_hour
        ));
    }
    if words.is_empty() {
        return "Only what is sent by hand".into();
    }
    words.join(" · ")
}

/// Edits `channel`, or adds one.
#[component]
pub(super) fn ChannelForm(
    page: PageState,
    receiver_id: ReceiverId,
    #[prop(optional)] channel: Option<Signal<Channel>>,
    close: Callback<()>,
) -> impl IntoView {
    let stored = channel.map(|channel| channel.get_untracked());
    let is_new = stored.is_none();
    let stored_events = Signal::derive(move || {
        channel
            .map(|channel| channel.get().events)
            .unwrap_or_default()
    });
    let events = Ticks::following(&MessageKind::EVENTS, stored_events);
    let digest = RwSignal::new(stored.as_ref().and_then(|channel| channel.digest));
    let hour = RwSignal::new(
        stored
            .as_ref()
            .map_or(PutChannel::DEFAULT_DIGEST_HOUR, |channel| {
                channel.digest_hour
            }),
    );
    let address = Field::holding(
        "Channel",
        stored.map(|channel| channel.address).unwrap_or_default(),
    );
    let save = use_save(move |_| async move {
        let request = PutChannel {
            id: receiver_id,
            address: address.parse()?,
            events: events.ticked(),
            digest: digest.get_untracked(),
            digest_hour: Some(Bounded::clamped(hour.get_untracked())),
        };
        let saved = if is_new {
            add_channel(request).await
        } else {
            put_channel(request).await
        };
        page.query.refresh().await;
        saved?;
        close.try_run(());
        Ok(())
    });
    let mut periods = vec![Item::new(None, "None")];
    periods.extend(
        Item::<DigestPeriod>::all()
            .into_iter()
            .map(|period| period.map(Some)),
    );
    let hours = Signal::stored(Vec::from_iter(
        (0..24).map(|hour| Item::new(hour, format!("{hour}:00 UTC"))),
    ));
    let address_input = is_new.then(|| {
        view! {
            <TextInput
                field=address
                autofocus=true
                hint="Its id or #name. For a webhook, any label."
            />
        }
    });
    view! {
        <Form save verb="Save channel" cancel=close>
            {address_input}
            <Checkboxes legend="Post as it happens" ticks=events />
            <div class="grid grid-cols-2 gap-2">
                <Select label="Digest" value=digest options=periods />
                <Show when=move || digest.get().is_some()>
                    <Select label="Hour" value=hour options=hours />
                </Show>
            </div>
        </Form>
    }
}
