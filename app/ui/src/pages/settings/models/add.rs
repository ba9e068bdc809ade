//! The dialog that adds a connection. The agent form opens it too.

use foldback_api::create_model_connection;
use foldback_model::Choice;
use foldback_model::connections::{CreateConnection, ModelConnection, Provider};
use leptos::prelude::*;

use super::form::{Checked, Footer, read};
use super::presets::{Address, PRESETS, Preset, key_label};
use crate::components::{Dialog, Field, Form, Select, TextInput};
use crate::data::{Save, use_save};
use crate::overlays::Item;
use crate::store::use_store;

const ADDRESS_HINT: &str =
    "The operator has to list a private or an http:// address with --allow-origin.";

/// Put it outside any other form.
#[component]
pub fn AddConnection(
    open: RwSignal<bool>,
    /// Offers only connections that speak one of these.
    #[prop(optional)]
    providers: Option<&'static [Provider]>,
    #[prop(into, optional)] on_added: Option<Callback<ModelConnection>>,
) -> impl IntoView {
    let wanted = providers.unwrap_or(Provider::ALL);
    let close = Callback::new(move |()| open.set(false));
    let added = Callback::new(move |connection: ModelConnection| {
        open.set(false);
        if let Some(on_added) = on_added {
            on_added.try_run(connection);
        }
    });
    view! {
        <Dialog open on_close=close title="Add a model connection">
            <Choices wanted added close />
        </Dialog>
    }
}

#[component]
fn Choices(
    wanted: &'static [Provider],
    added: Callback<ModelConnection>,
    close: Callback<()>,
) -> impl IntoView {
    let mut presets = PRESETS.to_vec();
    presets.retain(|preset| !preset.providers_among(wanted).is_empty());
    let chosen = RwSignal::new(presets.first().copied());
    let tile = move |preset: Preset| {
        let is_chosen = move || chosen.get() == Some(preset);
        view! {
            <button
                type="button"
                class="button grow aria-pressed:border-accent aria-pressed:bg-accent-wash aria-pressed:text-accent"
                aria-pressed=move || is_chosen().to_string()
                on:click=move |_| chosen.set(Some(preset))
            >
                {preset.label}
            </button>
        }
    };
    // Each preset gets new fields, so a key is never sent to a provider that it was not typed for. Without the key of
    // `For`, Leptos would keep the inputs, and what is typed in them.
    let form = move |preset: Preset| view! { <PresetForm preset wanted added close /> };
    view! {
        <div role="group" aria-label="Provider" class="flex flex-wrap gap-1.5">
            {presets.into_iter().map(tile).collect_view()}
        </div>
        <For each=move || chosen.get() key=|preset| preset.label children=form />
    }
}

#[derive(Clone, Copy)]
struct Fields {
    name: Field,
    address: Field,
    key: Field,
    provider: RwSignal<Provider>,
}

fn use_add(preset: Preset, fields: Fields, added: Callback<ModelConnection>) -> Save {
    let store = use_store();
    use_save(move |idempotency_key| async move {
        let base_url = match preset.address {
            Address::Providers => None,
            Address::Fixed(_) | Address::Typed => Some(read(fields.address, "baseUrl")?),
        };
        let request = CreateConnection {
            company_id: store.company_id(),
            name: read(fields.name, "name")?,
            provider: fields.provider.get_untracked(),
            base_url,
            api_key: Some(read(fields.key, "apiKey")?),
            subscription: Some(preset.subscription),
            prices: None,
            idempotency_key,
        };
        added.try_run(create_model_connection(request).await?);
        Ok(())
    })
}

#[component]
fn PresetForm(
    preset: Preset,
    wanted: &'static [Provider],
    added: Callback<ModelConnection>,
    close: Callback<()>,
) -> impl IntoView {
    let providers = preset.providers_among(wanted);
    let is_typed = preset.address == Address::Typed;
    let (name, address) = match preset.address {
        Address::Providers => (preset.label, ""),
        Address::Fixed(address) => (preset.label, address),
        Address::Typed => ("", ""),
    };
    let fields = Fields {
        name: Field::holding("Name", name),
        address: Field::holding("Address", address),
        key: Field::new(key_label(preset.subscription)),
        provider: RwSignal::new(providers.first().copied().unwrap_or(Provider::Openai)),
    };
    let save = use_add(preset, fields, added);
    let address = is_typed.then(|| {
        view! {
            <Checked save path="baseUrl">
                <TextInput
                    field=fields.address
                    placeholder="http://localhost:11434/v1"
                    hint=ADDRESS_HINT
                    autofocus=true
                />
            </Checked>
        }
    });
    let protocol = (providers.len() > 1).then(|| {
        let options = Signal::stored(Vec::from_iter(providers.into_iter().map(protocol_item)));
        view! { <Select label="Protocol" value=fields.provider options /> }
    });
    view! {
        <Form save>
            {address} {protocol} <Checked save path="apiKey">
                <TextInput
                    field=fields.key
                    kind="password"
                    autocomplete="new-password"
                    hint=preset.key_hint
                    optional=is_typed
                    autofocus=!is_typed
                />
            </Checked> <Checked save path="name">
                <TextInput field=fields.name />
            </Checked> <Footer save verb="Add connection" close />
        </Form>
    }
    .into_any()
}

fn protocol_item(provider: Provider) -> Item<Provider> {
    let engines = match provider {
        Provider::Anthropic => "Claude Code, OpenCode",
        Provider::Openai => "Codex, OpenCode",
        Provider::Gemini => "Gemini CLI, OpenCode",
    };
    Item::new(provider, format!("{}-compatible", provider.label())).hint(engines)
}
