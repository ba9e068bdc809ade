//! Registering plugins, and limiting or ending what they do.

use foldback_api::{register_plugin, rotate_plugin_token, update_plugin};
use foldback_model::overview::Workspace;
use foldback_model::plugins::{Capability, Plugin, RegisterPlugin, UpdatePlugin};
use foldback_model::{Choice, RecordPath};
use leptos::prelude::*;

use crate::components::{
    Button, Checkboxes, Disclosure, Fields, Form, Input, Section, ago, keyed_rows,
};
use crate::directory::options_of;
use crate::screen::{Question, Then, screen};

pub fn view(workspace: &Workspace, plugins: Vec<Plugin>) -> AnyView {
    let company_id = workspace.company.id;
    let secret = screen().secret;
    let submit = move |fields: Fields| async move {
        let name = fields.get("Plugin name")?;
        let capabilities = fields.chosen("Capabilities")?;
        let plugin = register_plugin(RegisterPlugin {
            company_id,
            name,
            capabilities,
            idempotency_key: None,
        })
        .await?;
        secret.set(Some(plugin.token));
        Ok(Then::Refresh)
    };
    let rows = (!plugins.is_empty())
        .then(|| view! { <ul class="rows">{keyed_rows(plugins, |plugin| plugin.id, row)}</ul> });
    view! {
        <Section
            title="Plugins"
            hint="Programs that call the host API with a token. They never get private work."
        >
            {rows}
            <Disclosure label="New plugin">
                <Form verb="Register" submit>
                    <Input label="Plugin name" />
                    {capabilities(&[Capability::Read])}
                </Form>
            </Disclosure>
        </Section>
    }
    .into_any()
}

fn capabilities(held: &[Capability]) -> AnyView {
    let checked = held.iter().map(ToString::to_string).collect();
    let options = options_of::<Capability>();
    view! { <Checkboxes label="Capabilities" options checked /> }.into_any()
}

fn row(plugin: Plugin) -> AnyView {
    let Plugin { id, enabled, .. } = plugin;
    let secret = screen().secret;
    let update = move |capabilities, enabled| async move {
        update_plugin(UpdatePlugin {
            id,
            capabilities,
            enabled,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let submit = move |fields: Fields| async move {
        update(Some(fields.chosen("Capabilities")?), None).await
    };
    let rotate = move || async move {
        secret.set(Some(rotate_plugin_token(RecordPath { id }).await?.token));
        Ok(Then::Refresh)
    };
    let text = "The old token stops working at once.".into();
    let question = Question {
        title: format!("Replace the token of {}?", plugin.name),
        text,
        verb: "Rotate token",
    };
    let held: Vec<_> = plugin
        .capabilities
        .iter()
        .map(|capability| capability.as_str())
        .collect();
    let held = if held.is_empty() {
        "No capabilities".into()
    } else {
        held.join(", ")
    };
    let used = plugin.last_used_at.map(|at| (" · used ", ago(at)));
    let choices = capabilities(&plugin.capabilities);
    view! {
        <li class="row flex-wrap gap-2 py-2.5 [&>details[open]]:order-last [&>details[open]]:w-full">
            <div class="min-w-40 flex-1">
                <p class="truncate font-medium">{plugin.name}</p>
                <p class="hint">{held} {used}</p>
            </div>
            {(!enabled).then(|| view! { <span class="badge">"Disabled"</span> })}
            <Disclosure label="Capabilities">
                <Form verb="Save" submit>
                    {choices}
                </Form>
            </Disclosure>
            <Button question action=rotate>
                "Rotate token"
            </Button>
            <Button action=move || update(
                None,
                Some(!enabled),
            )>{if enabled { "Disable" } else { "Enable" }}</Button>
        </li>
    }
    .into_any()
}
