//! The model that an engine calls, and the connection through which it does.

use foldback_api::list_members;
use foldback_model::companies::{ListMembers, Role};
use foldback_model::connections::{ModelConnection, price_of};
use foldback_model::{ApiResult, Choice, CompanyId, ConnectionId};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::engine::{EngineForm, Program};
use super::running::Suggestions;
use super::{AgentForm, Choices};
use crate::components::{Button, Icon, Select, TextInput};
use crate::data::{part, use_query};
use crate::overlays::Item;
use crate::pages::settings::AddConnection;
use crate::store::use_store;

const MAX_SUGGESTIONS: usize = 6;
const MAX_ADMINS_NAMED: usize = 3;

#[component]
pub(super) fn ModelFields(engine: EngineForm, choices: Signal<Choices>) -> impl IntoView {
    let connections = part(choices, move |choices| {
        let mut connections = choices.connections.clone();
        let added = engine.added_connection.get();
        let unlisted = added.filter(|added| connections.iter().all(|other| other.id != added.id));
        connections.extend(unlisted);
        connections
    });
    let chosen = part(connections, move |connections| {
        let id = engine.connection_id.get()?;
        connections.iter().find(|other| other.id == id).cloned()
    });
    let items = part(connections, move |connections| {
        connection_items(
            connections,
            &engine.program.get(),
            engine.connection_id.get(),
        )
    });
    let suggestions = part(chosen, move |chosen| {
        suggested_models(chosen.as_ref(), &engine.model.text.get())
    });
    let remark = part(chosen, move |chosen| {
        remark(chosen.as_ref()?, engine.model.text.get().trim())
    });
    let note = move || {
        let (class, text) = remark.get()?;
        Some(view! {
            <p role="note" class=class>
                {text}
            </p>
        })
    };
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <div class="grid grid-cols-1 content-start gap-1.5">
                <Select label="Model connection" value=engine.connection_id options=items />
                <AddOrAsk engine />
            </div>
            <div class="grid grid-cols-1 content-start gap-1.5">
                <TextInput field=engine.model optional=true placeholder="The engine's default" />
                <Suggestions
                    texts=suggestions
                    take=Callback::new(move |model| engine.model.text.set(model))
                />
            </div>
        </div>
        {note}
    }
}

/// The chosen connection stays in the list even if it would not be offered.
fn connection_items(
    connections: &[ModelConnection],
    program: &Program,
    chosen_id: Option<ConnectionId>,
) -> Vec<Item<Option<ConnectionId>>> {
    let mut items = Vec::new();
    for connection in connections {
        if program.is_offered(connection) || Some(connection.id) == chosen_id {
            let hint = if connection.subscription {
                "Not metered"
            } else {
                connection.provider.label()
            };
            items.push(Item::new(Some(connection.id), &connection.name).hint(hint));
        }
    }
    let none = match program.providers() {
        [provider] if items.is_empty() => format!("No {} connection yet", provider.label()),
        _ => "None".into(),
    };
    items.push(Item::new(None, none));
    items
}

/// The priced models whose names hold what is typed.
fn suggested_models(connection: Option<&ModelConnection>, typed: &str) -> Vec<String> {
    let typed = typed.trim().to_lowercase();
    let prices = connection.iter().flat_map(|connection| &connection.prices);
    let mut names = Vec::from_iter(prices.map(|price| price.model.clone()));
    names.retain(|name| {
        let name = name.to_lowercase();
        name != typed && name.contains(&typed)
    });
    names.truncate(MAX_SUGGESTIONS);
    names
}

/// What stands in the way of running or of metering, and the class of its notice.
fn remark(connection: &ModelConnection, model: &str) -> Option<(&'static str, String)> {
    if let Some(problem) = &connection.problem {
        return Some(("notice bad", problem.clone()));
    }
    if connection.subscription {
        let text =
            "Not metered: a subscription's calls are counted in tokens, and no budget limits them.";
        return Some(("notice plain", text.into()));
    }
    if model.is_empty() || price_of(&connection.prices, model).is_some() {
        return None;
    }
    let text = format!(
        "{} has no price for {model}. Its calls are not metered, and are refused while a budget applies.",
        connection.name
    );
    Some(("notice", text))
}

#[component]
fn AddOrAsk(engine: EngineForm) -> impl IntoView {
    let store = use_store();
    let ask = move || {
        let has_none = engine.connection_id.read().is_none();
        has_none.then(|| view! { <WhomToAsk /> })
    };
    view! {
        <Show when=move || store.is_admin() fallback=move || ask>
            <Button
                class="small justify-self-start"
                on:click=move |_| engine.is_adding_connection.set(true)
            >
                <Icon glyph=LuPlus class="size-3.5" />
                "Add a connection"
            </Button>
        </Show>
    }
}

#[component]
fn WhomToAsk() -> impl IntoView {
    let admins = use_query(|| (), |shell, ()| admin_names(shell.company.id));
    let text = move || match admins.get() {
        Some(names) => format!("Only an admin can add one. Ask {}.", names.join(" or ")),
        None => "Only an admin can add one.".into(),
    };
    view! { <p class="hint">{text}</p> }
}

async fn admin_names(company_id: CompanyId) -> ApiResult<Vec<String>> {
    let mut members = list_members(ListMembers { company_id }).await?.members;
    members.retain(|member| member.membership_role >= Role::Admin);
    members.truncate(MAX_ADMINS_NAMED);
    Ok(members.into_iter().map(|member| member.user.name).collect())
}

/// The dialog behind "Add a connection". It has a form of its own, so put it outside the agent's.
#[component]
pub fn ConnectionDialog(form: AgentForm) -> impl IntoView {
    let engine = form.engine;
    let open = engine.is_adding_connection;
    let on_added = Callback::new(move |connection: ModelConnection| {
        let id = connection.id;
        engine.added_connection.try_set(Some(connection));
        engine.connection_id.try_set(Some(id));
    });
    let usable = Memo::new(move |_| engine.program.read().providers());
    move || {
        let providers = usable.get();
        view! { <AddConnection open providers on_added /> }
    }
}
