//! Registering plugins, and limiting or ending what they do.

use foldback_api::{register_plugin, rotate_plugin_token, update_plugin};
use foldback_model::plugins::{Capability, Plugin, RegisterPlugin, UpdatePlugin};
use foldback_model::{Choice, RecordPath};
use icondata_lu::{LuKeyRound, LuListChecks, LuPlug, LuPlus, LuPower};
use leptos::prelude::*;

use super::parts::{Checkboxes, FormDialog, Opener, Summary, Ticks};
use super::{Integrations, PageState};
use crate::components::keys::explain_lost_secret;
use crate::components::{Ago, Button, Field, Form, Icon, Menu, MenuItem, Rows, Section, TextInput};
use crate::data::{part, use_command, use_save};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

#[component]
pub(super) fn Plugins(page: PageState, data: Signal<Integrations>) -> impl IntoView {
    let adding = Opener::new();
    let actions = move || {
        view! {
            <Button on:click=move |_| adding.open()>
                <Icon glyph=LuPlus class="size-3.5 text-soft" />
                "New plugin"
            </Button>
        }
    };
    view! {
        <Section
            title="Plugins"
            hint="Programs that call the host API with a token. They never get private work."
            actions
        >
            <ul class="rows">
                <Rows
                    each=part(data, |data| data.plugins.clone())
                    key=|plugin| plugin.id
                    let:plugin
                >
                    <PluginRow page plugin />
                </Rows>
            </ul>
            <Show when=move || data.read().plugins.is_empty()>
                <p class="notice plain">"No plugins yet."</p>
            </Show>
        </Section>
        <FormDialog opener=adding title="New plugin">
            <RegistrationForm page close=adding.close />
        </FormDialog>
    }
}

#[component]
fn RegistrationForm(page: PageState, close: Callback<()>) -> impl IntoView {
    let store = use_store();
    let name = Field::new("Plugin name");
    let capabilities = Ticks::following(Capability::ALL, Signal::stored(vec![Capability::Read]));
    let save = use_save(move |idempotency_key| async move {
        let request = RegisterPlugin {
            company_id: store.company_id(),
            name: name.parse()?,
            capabilities: capabilities.ticked(),
            idempotency_key,
        };
        let registered = register_plugin(request).await.map_err(explain_lost_secret);
        page.query.refresh_soon();
        page.secret.try_set(Some(registered?.token));
        close.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Register" cancel=close>
            <TextInput field=name autofocus=true />
            <Checkboxes legend="It may" ticks=capabilities />
        </Form>
    }
}

#[component]
fn PluginRow(page: PageState, plugin: Signal<Plugin>) -> impl IntoView {
    let is_active = part(plugin, |plugin| plugin.enabled);
    let facts = move || {
        let plugin = plugin.get();
        let mut words = Vec::from_iter(
            plugin
                .capabilities
                .iter()
                .map(|capability| capability.label()),
        );
        if words.is_empty() {
            words.push("It may do nothing");
        }
        if !plugin.enabled {
            words.insert(0, "Its token is refused");
        }
        view! {
            {words.join(" · ")}
            {plugin
                .last_used_at
                .map(|time| {
                    view! {
                        " · used "
                        <Ago time />
                    }
                })}
        }
    };
    view! {
        <li class="row py-2.5" class:bg-shade=move || !is_active.get()>
            <Summary glyph=LuPlug name=plugin.get_untracked().name is_active>
                {facts}
            </Summary>
            <PluginMenu page plugin />
        </li>
    }
}

#[component]
fn PluginMenu(page: PageState, plugin: Signal<Plugin>) -> impl IntoView {
    let overlays = use_overlays();
    let Plugin { id, name, .. } = plugin.get_untracked();
    let toggle = move |_| {
        let enabled = !plugin.read_untracked().enabled;
        let show = move |data: &mut Integrations| {
            if let Some(plugin) = data.plugins.iter_mut().find(|plugin| plugin.id == id) {
                plugin.enabled = enabled;
            }
        };
        let update = UpdatePlugin {
            id,
            capabilities: None,
            enabled: Some(enabled),
        };
        overlays.spawn(async move {
            page.query
                .optimistic(show, update_plugin(update))
                .await
                .map(drop)
        });
    };
    let rotate = use_command(move |_| async move {
        let title = format!("Replace the token of {}?", plugin.read_untracked().name);
        let question =
            Question::new(title, "Replace token").text("The old token stops working at once.");
        if overlays.confirm(question).await {
            let rotated = rotate_plugin_token(RecordPath { id }).await?;
            page.secret.try_set(Some(rotated.token));
        }
        Ok(())
    });
    let editing = Opener::new();
    let dialog_title = format!("Capabilities of {name}");
    view! {
        <Menu label=format!("Actions for {name}")>
            <MenuItem glyph=LuListChecks on:click=move |_| editing.open()>
                "Capabilities"
            </MenuItem>
            <MenuItem glyph=LuKeyRound on:click=move |_| rotate.run()>
                "Replace token"
            </MenuItem>
            <MenuItem glyph=LuPower on:click=toggle>
                {move || if plugin.read().enabled { "Disable" } else { "Enable" }}
            </MenuItem>
        </Menu>
        <FormDialog opener=editing title=dialog_title>
            <CapabilityForm page plugin close=editing.close />
        </FormDialog>
    }
}

#[component]
fn CapabilityForm(page: PageState, plugin: Signal<Plugin>, close: Callback<()>) -> impl IntoView {
    let id = plugin.read_untracked().id;
    let capabilities = Ticks::following(
        Capability::ALL,
        part(plugin, |plugin| plugin.capabilities.clone()),
    );
    let save = use_save(move |_| async move {
        let update = UpdatePlugin {
            id,
            capabilities: Some(capabilities.ticked()),
            enabled: None,
        };
        update_plugin(update).await?;
        page.query.refresh().await;
        close.try_run(());
        Ok(())
    });
    view! {
        <Form save verb="Save" cancel=close>
            <Checkboxes legend="It may" ticks=capabilities />
        </Form>
    }
}
