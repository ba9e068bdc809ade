//! One connection: where it leads, who uses it, and what it costs.

use foldback_api::delete_model_connection;
use foldback_model::connections::ModelConnection;
use foldback_model::{AgentId, Choice, ErrorCode, RecordPath, Subject};
use icondata_lu::{LuCpu, LuKeyRound, LuPencil, LuTrash2};
use leptos::prelude::*;

use super::Connections;
use super::edit::EditForm;
use super::prices::PriceTable;
use super::replace::ReplaceForm;
use crate::components::{Ago, Button, Dialog, Icon, Menu, MenuItem, Person};
use crate::data::{Save, part, use_command};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

const UNPRICED: &str =
    "A model with no price is not metered, and is refused where a budget is set.";
const STARTING_POINT: &str = "Dollars for a million tokens. The prices that a new connection comes with are a starting point, so check them against your provider's.";
const SUBSCRIPTION: &str = "Its calls are counted in tokens, and their cost shows as not metered.";

#[component]
pub(super) fn ConnectionCard(
    query: Connections,
    connection: Signal<ModelConnection>,
) -> impl IntoView {
    let store = use_store();
    let name = part(connection, |connection| connection.name.clone());
    let problem = part(connection, |connection| connection.problem.clone());
    let stored = connection.get_untracked();
    let created_at = stored.created_at;
    let facts = facts(&stored);
    let warning = move || {
        let problem = problem.get()?;
        Some(view! { <p class="notice">"Runs cannot use this connection. " {problem}</p> })
    };
    view! {
        <section aria-label=name class="card grid grid-cols-1 gap-3 p-3">
            <div class="flex items-center gap-3">
                <span class="grid size-8 shrink-0 place-items-center rounded-lg bg-accent-wash text-accent max-md:hidden">
                    <Icon glyph=LuCpu />
                </span>
                <div class="min-w-0 grow">
                    <h3 class="truncate font-medium">{name}</h3>
                    <p class="hint wrap-anywhere">{facts} " · Added " <Ago time=created_at /></p>
                </div>
                <Show when=move || store.is_admin()>
                    <Actions query connection />
                </Show>
            </div>
            {warning}
            <UsedBy connection />
            <Pricing connection />
        </section>
    }
    .into_any()
}

fn facts(connection: &ModelConnection) -> String {
    let provider = connection.provider.label();
    let kind = if connection.subscription {
        format!("{provider} subscription")
    } else if connection.provider.is_own_url(&connection.base_url) {
        provider.into()
    } else {
        format!("{provider}-compatible")
    };
    let key = if connection.has_key { "" } else { " · No key" };
    format!("{kind} · {}{key}", connection.base_url)
}

#[component]
fn UsedBy(connection: Signal<ModelConnection>) -> impl IntoView {
    let agent_ids = part(connection, |connection| connection.agent_ids.clone());
    let link = |id: AgentId| {
        view! {
            <a class="flex min-w-0 hover:underline" href=format!("/agents/{id}")>
                <Person subject=Subject::Agent(id) />
            </a>
        }
    };
    let lead = move || {
        if agent_ids.read().is_empty() {
            "No agent uses it."
        } else {
            "Used by"
        }
    };
    view! {
        <div class="flex flex-wrap items-center gap-x-3 gap-y-1.5">
            <span class="text-soft">{lead}</span>
            {move || agent_ids.get().into_iter().map(link).collect_view()}
        </div>
    }
}

#[component]
fn Pricing(connection: Signal<ModelConnection>) -> impl IntoView {
    let prices = part(connection, |connection| connection.prices.clone());
    let is_out_of_use = part(connection, |connection| {
        connection.replaced_by_id.is_some() && connection.agent_ids.is_empty()
    });
    let has_prices = part(connection, |connection| !connection.prices.is_empty());
    let stored = connection.get_untracked();
    let is_subscription = stored.subscription;
    let lead = if stored.provider.is_own_url(&stored.base_url) {
        STARTING_POINT
    } else {
        "Dollars for a million tokens."
    };
    move || {
        if is_out_of_use.get() {
            return ().into_any();
        }
        if is_subscription {
            return view! { <p class="notice plain">{SUBSCRIPTION}</p> }.into_any();
        }
        if !has_prices.get() {
            return view! { <p class="notice plain">"It has no prices yet. " {UNPRICED}</p> }
                .into_any();
        }
        view! {
            <PriceTable prices />
            <p class="hint">{lead} " " {UNPRICED}</p>
        }
        .into_any()
    }
}

fn use_delete(query: Connections, connection: Signal<ModelConnection>) -> Save {
    let overlays = use_overlays();
    use_command(move |_| async move {
        let ModelConnection { id, name, .. } = connection.get_untracked();
        if !connection.read_untracked().agent_ids.is_empty() {
            return Err(ErrorCode::InUse.because(ModelConnection::IN_USE));
        }
        let question = Question::new(format!("Delete {name}?"), "Delete")
            .text("Its key and prices are erased, and its past costs stay.")
            .text("An agent that is rolled back to it cannot run until it is given another.")
            .dangerous();
        if overlays.confirm(question).await {
            delete_model_connection(RecordPath { id }).await?;
            query.refresh().await;
        }
        Ok(())
    })
}

#[component]
fn Actions(query: Connections, connection: Signal<ModelConnection>) -> impl IntoView {
    let name = connection.read_untracked().name.clone();
    let is_editing = RwSignal::new(false);
    let is_replacing = RwSignal::new(false);
    let close = Callback::new(move |()| {
        is_editing.set(false);
        is_replacing.set(false);
    });
    let can_be_replaced = part(connection, |connection| {
        connection.replaced_by_id.is_none() || !connection.agent_ids.is_empty()
    });
    let delete = use_delete(query, connection);
    view! {
        <Button class="small" on:click=move |_| is_editing.set(true)>
            <Icon glyph=LuPencil class="size-3 text-soft" />
            "Edit"
        </Button>
        <Menu label=format!("Actions for {name}")>
            <Show when=move || can_be_replaced.get()>
                <MenuItem glyph=LuKeyRound on:click=move |_| is_replacing.set(true)>
                    "Replace key or address"
                </MenuItem>
            </Show>
            <hr />
            <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                "Delete"
            </MenuItem>
        </Menu>
        <Dialog open=is_editing on_close=close title="Edit connection" class="wide">
            <EditForm query connection close />
        </Dialog>
        <Dialog open=is_replacing on_close=close title="Replace key or address">
            <ReplaceForm query connection close />
        </Dialog>
    }
}
