//! A receiver's channels, with what each subscribes to.

use foldback_api::{delete_channel, put_channel, send_digest};
use foldback_model::messaging::{Channel, DigestPeriod, MessageKind, PutChannel};
use foldback_model::{Bounded, Choice, ReceiverId, RecordPath};
use leptos::prelude::*;

use crate::components::{Button, Checkboxes, Disclosure, Fields, Form, Input, Select, keyed_rows};
use crate::directory::{options_of, or_none};
use crate::screen::{Question, Then};

pub fn rows(channels: Vec<Channel>) -> Option<AnyView> {
    (!channels.is_empty()).then(|| {
        view! { <ul class="rows">{keyed_rows(channels, |channel| channel.id, row)}</ul> }.into_any()
    })
}

fn row(channel: Channel) -> AnyView {
    let id = channel.id;
    let digest = channel.digest.map(|period| {
        format!(
            "Digest: {} at {}:00 UTC",
            period.label(),
            channel.digest_hour
        )
    });
    let gets: Vec<_> = channel
        .events
        .iter()
        .map(|event| event.label().to_owned())
        .chain(digest)
        .collect();
    let gets = if gets.is_empty() {
        "Only what is sent by hand".into()
    } else {
        gets.join(" · ")
    };
    let send = move || async move { send_digest(RecordPath { id }).await.map(|_| Then::Refresh) };
    let remove = move || async move {
        delete_channel(RecordPath { id })
            .await
            .map(|_| Then::Refresh)
    };
    let text = "Nothing more is posted there, and its messages leave the outbox.".into();
    let question = Question {
        title: format!("Remove {}?", channel.address),
        text,
        verb: "Remove",
    };
    let editor = form(channel.receiver_id, Some(&channel));
    view! {
        <li class="row flex-wrap gap-2 [&>details[open]]:order-last [&>details[open]]:w-full">
            <div class="min-w-40 flex-1">
                <p class="truncate font-medium">{channel.address}</p>
                <p class="hint">{gets}</p>
            </div>
            <Button class="quiet" action=send>
                "Send digest"
            </Button>
            <Button class="quiet" question action=remove>
                "Remove"
            </Button>
            <Disclosure label="Edit">{editor}</Disclosure>
        </li>
    }
    .into_any()
}

/// Edits `channel`, or adds one.
pub fn form(id: ReceiverId, channel: Option<&Channel>) -> AnyView {
    let submit = move |fields: Fields| async move {
        let address = fields.get("Channel")?;
        let events = fields.chosen("Post as it happens")?;
        let digest = fields.option("Digest")?;
        let digest_hour = fields.option("Hour")?.map(Bounded::clamped);
        put_channel(PutChannel {
            id,
            address,
            events,
            digest,
            digest_hour,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let address = match channel {
        Some(channel) => view! { <input hidden name="Channel" value=channel.address.clone() /> }.into_any(),
        None => view! { <Input label="Channel" placeholder="Its id or #name; for a webhook, any label" /> }.into_any(),
    };
    let options = MessageKind::EVENTS
        .map(|event| (event.to_string(), event.label().into()))
        .into();
    let checked = channel
        .iter()
        .flat_map(|channel| &channel.events)
        .map(ToString::to_string)
        .collect();
    let digest = channel
        .and_then(|channel| channel.digest)
        .map(|period| period.to_string())
        .unwrap_or_default();
    let hours = (0..24)
        .map(|hour| (hour.to_string(), format!("{hour}:00 UTC")))
        .collect();
    let hour = channel
        .map_or(PutChannel::DEFAULT_DIGEST_HOUR, |channel| {
            channel.digest_hour
        })
        .to_string();
    view! {
        <Form verb="Save channel" submit>
            {address}
            <Checkboxes label="Post as it happens" options checked />
            <div class="grid grid-cols-2 gap-2">
                <Select
                    label="Digest"
                    options=or_none("None", options_of::<DigestPeriod>())
                    value=digest
                />
                <Select label="Hour" options=hours value=hour />
            </div>
        </Form>
    }
    .into_any()
}
