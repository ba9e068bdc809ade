//! The form that gives a connection a new key or address.

use foldback_api::replace_model_connection;
use foldback_model::connections::{ModelConnection, ReplaceConnection};
use leptos::prelude::*;

use super::Connections;
use super::form::{Checked, Footer, read};
use super::presets::key_label;
use crate::components::{Field, Form, TextInput};
use crate::data::use_save;
use crate::overlays::use_overlays;
use crate::wording::counted;

const WHY: &str = "Whoever holds the key or the address can read what agents send. So this makes a new connection with the same name and prices, and keeps the old one until you delete it.";

#[component]
pub(super) fn ReplaceForm(
    query: Connections,
    connection: Signal<ModelConnection>,
    close: Callback<()>,
) -> impl IntoView {
    let overlays = use_overlays();
    let old = connection.get_untracked();
    let id = old.id;
    let needs_key = old.has_key;
    let key = Field::new(key_label(old.subscription));
    let address = Field::holding("Address", old.base_url);
    let save = use_save(move |idempotency_key| async move {
        let request = ReplaceConnection {
            id,
            base_url: Some(read(address, "baseUrl")?),
            api_key: Some(read(key, "apiKey")?),
            idempotency_key,
        };
        replace_model_connection(request).await?;
        overlays.say("Connection replaced");
        close.try_run(());
        query.refresh_soon();
        Ok(())
    });
    let key_hint = if needs_key {
        "The old one is not carried over."
    } else {
        "Leave it empty if the server needs none."
    };
    let warning = move || {
        let count = connection.read().agent_ids.len() as i64;
        (count > 0).then(|| view! { <p class="notice">{consequence(count)}</p> })
    };
    view! {
        <Form save>
            <p class="text-soft">{WHY}</p>
            <Checked save path="apiKey">
                <TextInput
                    field=key
                    kind="password"
                    autocomplete="new-password"
                    hint=key_hint
                    optional=!needs_key
                    autofocus=true
                />
            </Checked>
            <Checked save path="baseUrl">
                <TextInput field=address />
            </Checked>
            {warning}
            <Footer save verb="Replace connection" close />
        </Form>
    }
}

fn consequence(agent_count: i64) -> String {
    let agents = counted(agent_count, "agent", "agents");
    format!(
        "This changes the settings of {agents} in your name. Private work that other people shared with an agent waits until they trust the change or roll it back."
    )
}
