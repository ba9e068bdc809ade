//! The top of an agent's page: who it is, the controls for its status, and the tabs.

use foldback_api::{pause_agent, resume_agent, terminate_agent};
use foldback_model::Subject;
use foldback_model::agents::{AgentConfig, AgentStatus};
use icondata_lu::{
    LuActivity, LuBan, LuHistory, LuLayoutDashboard, LuListTodo, LuMessageCircle, LuScrollText,
    LuSettings2, LuStamp,
};
use leptos::prelude::*;

use super::Page;
use super::data::AgentTab;
use crate::components::runs::RunButton;
use crate::components::{
    ActionButton, Avatar, Crumb, Icon, Menu, MenuItem, PageTitle, Tab, TopBar,
};
use crate::data::{part, use_command};
use crate::overlays::{Question, use_overlays};
use crate::pages::agents::AgentBadge;
use crate::pages::agents::form::Way;
use crate::pages::agents::trial::{TestButton, Trial};
use crate::pages::agents::words::{engine_and_model, job_of};
use crate::store::use_store;

#[component]
pub(super) fn Header(page: Page, chosen_tab: Signal<AgentTab>, trial: Trial) -> impl IntoView {
    let store = use_store();
    let name = part(page.agent, |agent| agent.config.name.clone());
    let status = part(page.agent, |agent| agent.status);
    let about = move || {
        let config = page.agent.get().config;
        let runs_on = engine_of(&config);
        let job = job_of(config.title, config.role);
        match runs_on {
            Some(runs_on) => format!("{job} · {runs_on}"),
            None => job,
        }
    };
    let managers = part(page.data, |data| data.detail.chain_of_command.clone());
    let chain = move || {
        let crumbs = managers.get().into_iter().rev().map(|manager| {
            view! { <Crumb href=format!("/agents/{}", manager.id)>{manager.name}</Crumb> }
        });
        crumbs.collect_view()
    };
    view! {
        <PageTitle title=name />
        <TopBar>
            <nav
                aria-label="Chain of command"
                class="flex min-w-0 flex-wrap items-center gap-x-1.5"
            >
                <Crumb href=store.path("agents")>"Agents"</Crumb>
                <span class="contents max-sm:hidden">{chain}</span>
                <span class="max-w-48 truncate font-medium">{name}</span>
            </nav>
            <Show when=move || store.may_write() && status.get() != AgentStatus::Terminated>
                <Controls page trial />
            </Show>
        </TopBar>
        <div class="border-b">
            <div class="mx-auto grid max-w-6xl grid-cols-1 gap-5 px-4 pt-6 pb-2.5 md:px-8">
                <div class="flex flex-wrap items-center gap-x-3.5 gap-y-2">
                    <Avatar subject=Subject::Agent(page.id) size="huge" />
                    <div class="min-w-0 flex-1 basis-48">
                        <div class="flex flex-wrap items-center gap-x-2.5">
                            <h1>{name}</h1>
                            <AgentBadge status />
                        </div>
                        <p class="text-soft wrap-anywhere">{about}</p>
                    </div>
                    <RelatedLinks page />
                </div>
                <nav aria-label="Agent" class="tabs max-sm:justify-between max-sm:gap-0">
                    {AgentTab::ALL.map(|tab| tab_link(page, tab, chosen_tab))}
                </nav>
            </div>
        </div>
    }
}

fn engine_of(config: &AgentConfig) -> Option<String> {
    if Way::of(config) != Way::Engine {
        return None;
    }
    let setting = |name: &str| config.adapter_config[name].as_str();
    let program = setting("engine").or(setting("command"))?;
    Some(engine_and_model(program, setting("model")))
}

fn tab_link(page: Page, tab: AgentTab, chosen_tab: Signal<AgentTab>) -> AnyView {
    let (glyph, label) = match tab {
        AgentTab::Overview => (LuLayoutDashboard, "Overview"),
        AgentTab::Instructions => (LuScrollText, "Instructions"),
        AgentTab::Runs => (LuActivity, "Runs"),
        AgentTab::Settings => (LuSettings2, "Settings"),
        AgentTab::History => (LuHistory, "History"),
    };
    let current = Signal::derive(move || chosen_tab.get() == tab);
    let href = Signal::derive(move || page.link(tab));
    view! {
        <Tab href current attr:class="tab max-sm:px-1.5">
            <Icon glyph class="size-3.5 max-sm:hidden" />
            {label}
        </Tab>
    }
    .into_any()
}

#[component]
fn RelatedLinks(page: Page) -> impl IntoView {
    let tasks = format!("{}?assignee=agent:{}", use_store().path("issues"), page.id);
    let approval_id = part(page.data, |data| data.detail.hire_approval_id);
    let approval = move || {
        let href = format!("/approvals/{}", approval_id.get()?);
        Some(view! {
            <a class="button quiet" href=href>
                <Icon glyph=LuStamp />
                "Hire approval"
            </a>
        })
    };
    view! {
        <div class="-mx-2 flex flex-wrap gap-1">
            <a class="button quiet" href=tasks>
                <Icon glyph=LuListTodo />
                "Assigned tasks"
            </a>
            {approval}
        </div>
    }
}

#[component]
fn Controls(page: Page, trial: Trial) -> impl IntoView {
    let overlays = use_overlays();
    let id = page.id;
    let is_paused = part(page.agent, |agent| agent.status == AgentStatus::Paused);
    let starts_here = part(page.agent, |agent| Way::of(&agent.config) != Way::Elsewhere);
    let toggle = use_command(move |_| {
        let was_paused = is_paused.get();
        let status = if was_paused {
            AgentStatus::Idle
        } else {
            AgentStatus::Paused
        };
        let saving = async move {
            if was_paused {
                resume_agent(id.into()).await
            } else {
                pause_agent(id.into()).await
            }
        };
        async move {
            page.query
                .optimistic(move |data| data.detail.agent.status = status, saving)
                .await?;
            Ok(())
        }
    });
    let terminate = use_command(move |_| {
        let question = Question::new(
            format!("Terminate {}?", page.agent.read().config.name),
            "Terminate",
        )
        .text("Its keys stop working at once, and it cannot be brought back. Its history stays.")
        .dangerous();
        async move {
            if overlays.confirm(question).await {
                terminate_agent(id.into()).await?;
                page.query.refresh().await;
            }
            Ok(())
        }
    });
    let store = use_store();
    view! {
        <div class="ml-auto flex flex-wrap items-center gap-2">
            <Show when=move || page.may_edit.get()>
                <Show when=move || starts_here.get()>
                    <a class="button" href=store.path(&format!("ask?agent={id}"))>
                        <Icon glyph=LuMessageCircle class="size-3.5" />
                        "Ask"
                    </a>
                    <TestButton trial />
                    <RunButton agent_id=id />
                </Show>
                <ActionButton action=toggle>
                    {move || if is_paused.get() { "Resume" } else { "Pause" }}
                </ActionButton>
            </Show>
            <Menu label="Agent actions">
                <MenuItem glyph=LuBan danger=true on:click=move |_| terminate.run()>
                    "Terminate"
                </MenuItem>
            </Menu>
        </div>
    }
}
