//! One agent's page: its heading, and the tab that the address names.

mod data;
mod header;
mod history;
mod instructions;
mod keys;
mod overview;
mod permissions;
mod save_bar;
mod settings;
mod timeline;

use foldback_model::agents::Agent;
use foldback_model::{AgentId, KeyRef};
use icondata_lu::{LuPlay, LuShieldAlert};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use self::data::{AgentData, AgentTab, Place};
use self::header::Header;
use self::history::History;
use self::instructions::{Instructions, InstructionsDraft};
use self::overview::Overview;
use self::settings::{Settings, SettingsDraft};
use super::ChangedAgent;
use super::trial::{Trial, TrialPanel};
use crate::address::use_segment;
use crate::components::runs::RunRows;
use crate::components::{Empty, Icon, PageBody, Pager, use_page_number};
use crate::data::{Change, Entity, Loaded, Query, part, use_query};
use crate::overlays::use_overlays;
use crate::store::use_store;

/// What each part of the page is given.
#[derive(Clone, Copy)]
struct Page {
    id: AgentId,
    /// The page's address, without a tab.
    path: Signal<String>,
    query: Query<AgentData>,
    data: Signal<AgentData>,
    agent: Signal<Agent>,
    /// Whether you may change the agent, and it can still be changed.
    may_edit: Signal<bool>,
}

impl Page {
    fn link(self, tab: AgentTab) -> String {
        self.path.get() + &tab.query()
    }
}

#[component]
pub fn AgentPage() -> impl IntoView {
    let reference = use_segment::<KeyRef>("id", "Agent");
    let parameters = use_query_map();
    let page_number = use_page_number();
    let place = Memo::new(move |_| Place::of(&parameters.read(), page_number.get()));
    // The address may name the agent, and that name can change while the page is open.
    let shown_id = ArcStoredValue::new(None::<AgentId>);
    let id_to_load = shown_id.clone();
    let query = use_query(
        move || place.get(),
        move |shell, place| {
            let reference = match id_to_load.get_value() {
                Some(id) => Ok(KeyRef::from(id)),
                None => reference.clone(),
            };
            async move { data::load(&shell, reference?, place).await }
        },
    )
    .refresh_on(|change, data: &AgentData| match change {
        Change::Run { agent_id, .. } => *agent_id == data.detail.agent.id,
        Change::Costs => data.tab == AgentTab::Overview,
        _ => matches!(
            (data.tab, change.entity()),
            (AgentTab::Overview, Some(Entity::Company)) | (_, Some(Entity::Connection))
        ),
    });
    let chosen_tab = Signal::derive(move || place.get().tab);
    let children = move |data: Signal<AgentData>| {
        shown_id.set_value(Some(data.read_untracked().detail.agent.id));
        view! { <AgentView query data chosen_tab /> }
    };
    view! { <Loaded query children /> }
}

#[component]
fn AgentView(
    query: Query<AgentData>,
    data: Signal<AgentData>,
    chosen_tab: Signal<AgentTab>,
) -> impl IntoView {
    let store = use_store();
    let agent = part(data, |data| data.detail.agent.clone());
    // Another path would make the page anew, so links keep this one for as long as it names the agent.
    let segment = use_segment::<String>("id", "Agent").unwrap_or_default();
    let path = part(agent, move |agent| {
        if agent.url_key == segment {
            format!("/agents/{segment}")
        } else {
            format!("/agents/{}", agent.id)
        }
    });
    let page = Page {
        id: agent.read_untracked().id,
        path,
        query,
        data,
        agent,
        may_edit: Memo::new(move |_| store.may_write() && agent.read().status.is_working()).into(),
    };
    // They live here, so that a look at another tab loses nothing that was typed.
    let settings = SettingsDraft::following(agent);
    let instructions = InstructionsDraft::kept(page.id);
    let trial = use_trial(page, settings, instructions);
    let loaded_tab = part(data, |data| data.tab);
    let content = move |tab| match tab {
        AgentTab::Overview => view! { <Overview page /> }.into_any(),
        AgentTab::Instructions => view! { <Instructions page draft=instructions /> }.into_any(),
        AgentTab::Runs => view! { <Runs page /> }.into_any(),
        AgentTab::Settings => view! { <Settings page draft=settings /> }.into_any(),
        AgentTab::History => view! { <History page /> }.into_any(),
    };
    view! {
        <Header page chosen_tab trial />
        <PageBody class="wide md:py-6">
            <Show when=move || data.read().trust.suspended>
                <ChangeToConfirm page />
            </Show>
            <TrialPanel trial />
            <For each=move || [loaded_tab.get()] key=|tab| *tab children=content />
        </PageBody>
    }
}

/// A test runs what is on the screen, so it first saves both tabs' edits.
fn use_trial(page: Page, settings: SettingsDraft, instructions: InstructionsDraft) -> Trial {
    let overlays = use_overlays();
    let has_edits = Memo::new(move |_| settings.is_edited() || instructions.is_edited());
    Trial::new(page.agent, has_edits.into(), move || {
        let saving_settings = settings.save(page, overlays);
        let saving_instructions = instructions.save(page, overlays);
        async move { Ok(saving_settings.await? && saving_instructions.await?) }
    })
}

#[component]
fn ChangeToConfirm(page: Page) -> impl IntoView {
    let on_change = Callback::new(move |()| page.query.refresh_soon());
    view! {
        <section
            aria-label="Change to confirm"
            class="grid grid-cols-1 gap-3 rounded-xl border border-private/40 bg-private-wash/50 p-4"
        >
            <div>
                <h2 class="flex items-center gap-2">
                    <Icon glyph=LuShieldAlert class="text-private" />
                    "Change to confirm"
                </h2>
                <p class="mt-1 text-soft">
                    "This agent has changed since it was trusted, so its access to private work that you shared or manage is suspended."
                </p>
            </div>
            <ChangedAgent trust=part(page.data, |data| data.trust.clone()) on_change />
        </section>
    }
}

#[component]
fn Runs(page: Page) -> impl IntoView {
    let runs = part(page.data, |data| data.runs.clone());
    let none =
        || view! { <Empty glyph=LuPlay>"No runs yet. It runs when it is assigned a task."</Empty> };
    view! {
        <section aria-label="Runs">
            <Show when=move || !runs.read().is_empty() fallback=none>
                <RunRows runs of_one_agent=true />
            </Show>
            <Pager has_more=part(page.data, |data| data.has_more) />
        </section>
    }
}
