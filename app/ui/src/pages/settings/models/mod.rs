//! The company's model connections.

mod add;
mod card;
mod edit;
mod form;
mod presets;
mod prices;
mod replace;

use foldback_api::list_model_connections;
use foldback_model::companies::GetCompany;
use foldback_model::connections::ModelConnection;
use icondata_lu::{LuCpu, LuPlus};
use leptos::prelude::*;

pub use add::AddConnection;

use crate::components::{Button, Empty, Icon, Rows, Section};
use crate::data::{Entity, Loaded, Query, part, use_query};
use crate::shell::SettingsFrame;
use crate::store::use_store;
use card::ConnectionCard;

const HINT: &str = "Agents reach a model through a connection. Its key stays on the server, and its provider sees what they work on.";
const REPLACED_HINT: &str =
    "Each still works until it is deleted, so that an agent can be rolled back to it.";

type Connections = Query<Vec<ModelConnection>>;

#[component]
pub fn ModelsPage() -> impl IntoView {
    let query: Connections = use_query(
        || (),
        |shell, ()| {
            list_model_connections(GetCompany {
                company_id: shell.company.id,
            })
        },
    );
    let query = query.refresh_on(|change, _| {
        matches!(change.entity(), Some(Entity::Connection | Entity::Agent(_)))
    });
    let content = move |all: Signal<Vec<ModelConnection>>| {
        view! {
            <InService query all />
            <Replaced query all />
        }
    };
    view! {
        <SettingsFrame title="Models" hint=HINT>
            <Loaded query children=content />
        </SettingsFrame>
    }
}

fn those_replaced(
    all: Signal<Vec<ModelConnection>>,
    is_replaced: bool,
) -> Signal<Vec<ModelConnection>> {
    part(all, move |all| {
        let mut connections = all.clone();
        connections.retain(|connection| connection.replaced_by_id.is_some() == is_replaced);
        connections
    })
}

#[component]
fn InService(query: Connections, all: Signal<Vec<ModelConnection>>) -> impl IntoView {
    let store = use_store();
    let connections = those_replaced(all, false);
    let is_adding = RwSignal::new(false);
    let on_added = Callback::new(move |_: ModelConnection| query.refresh_soon());
    let actions = move || {
        view! {
            <Show when=move || store.is_admin()>
                <Button class="primary" on:click=move |_| is_adding.set(true)>
                    <Icon glyph=LuPlus class="size-3.5" />
                    "Add connection"
                </Button>
            </Show>
        }
    };
    let invitation = move || {
        if store.is_admin() {
            "No model is connected. Add a provider's key, or the address of a server of your own."
        } else {
            "No model is connected. An admin can add one."
        }
    };
    view! {
        <Section title="Connections" actions>
            <Rows each=connections key=|connection| connection.id let:connection>
                <ConnectionCard query connection />
            </Rows>
            <Show when=move || connections.read().is_empty()>
                <div class="card">
                    <Empty glyph=LuCpu>{invitation}</Empty>
                </div>
            </Show>
            <AddConnection open=is_adding on_added />
        </Section>
    }
}

#[component]
fn Replaced(query: Connections, all: Signal<Vec<ModelConnection>>) -> impl IntoView {
    let connections = those_replaced(all, true);
    view! {
        <Show when=move || !connections.read().is_empty()>
            <Section title="Replaced" hint=REPLACED_HINT>
                <Rows each=connections key=|connection| connection.id let:connection>
                    <ConnectionCard query connection />
                </Rows>
            </Section>
        </Show>
    }
}
