//! The company's agents, as an org chart.

use std::collections::{HashMap, HashSet};

use foldback_api::get_roster;
use foldback_model::agents::{AgentStatus, GetOrg, RosterEntry};
use foldback_model::{AgentId, Subject};
use icondata_lu::{LuBot, LuChevronRight, LuHistory, LuPlus};
use leptos::prelude::*;

use super::AgentBadge;
use super::words::{engine_and_model, job_of};
use crate::components::{Ago, Avatar, Empty, Icon, PageBody, PageHeader, Rows};
use crate::data::{Change, Entity, Loaded, Records, Shows, part, use_query};
use crate::store::use_store;
use crate::wording::{money, spending};

impl Shows for RosterEntry {
    fn shows(&self, records: &mut Records) {
        records.watch(self.id);
        records.name(&None, Some(self.id));
    }
}

/// Each manager's direct reports. Those under `None` report to the board.
type Teams = HashMap<Option<AgentId>, Vec<RosterEntry>>;

#[component]
pub fn AgentListPage() -> impl IntoView {
    let query = use_query(
        || (),
        |shell, ()| {
            get_roster(GetOrg {
                company_id: shell.company.id,
            })
        },
    )
    .refresh_on(|change, _| {
        let is_about_hiring = matches!(
            change.entity(),
            Some(Entity::Agent(_) | Entity::Approval(_))
        );
        is_about_hiring || matches!(change, Change::Run { .. } | Change::Costs)
    });
    view! {
        <Loaded
            query
            children={move |roster: Signal<Vec<RosterEntry>>| view! { <Roster roster /> }}
        />
    }
}

#[component]
fn Roster(roster: Signal<Vec<RosterEntry>>) -> impl IntoView {
    let store = use_store();
    let teams = part(roster, |roster| teams_of(roster));
    let terminated = part(roster, |roster| {
        let gone = roster
            .iter()
            .filter(|agent| agent.status == AgentStatus::Terminated);
        Vec::from_iter(gone.cloned())
    });
    let nobody = || {
        view! { <Empty glyph=LuBot>"No agents yet. Hire one, and then assign it a task."</Empty> }
    };
    view! {
        <PageHeader title="Agents">
            <Show when=move || store.may_write()>
                <a class="button primary" href=store.path("agents/new")>
                    <Icon glyph=LuPlus />
                    "Hire an agent"
                </a>
            </Show>
        </PageHeader>
        <PageBody>
            <Show when=move || !teams.read().is_empty() fallback=nobody>
                <div>
                    <div
                        aria-hidden="true"
                        class="hint mb-1 flex gap-3 border-b pr-10 pb-2 pl-2 max-md:hidden"
                    >
                        <span class="flex-1">"Agent"</span>
                        <span class="w-24">"Last run"</span>
                        <span class="w-32">"This month"</span>
                        <span class="w-30">"Status"</span>
                    </div>
                    <ul aria-label="Org chart" class="org">
                        {team(teams, None)}
                    </ul>
                </div>
            </Show>
            <Show when=move || !terminated.read().is_empty()>
                <details class="group">
                    <summary class="flex items-center gap-1.5 p-2 font-medium text-soft hover:text-ink">
                        <Icon glyph=LuChevronRight class="size-3.5 group-open:rotate-90" />
                        "Terminated"
                        <span class="font-normal">{move || terminated.read().len()}</span>
                    </summary>
                    <ul aria-label="Terminated agents">
                        <Rows each=terminated key=|agent| agent.id let:agent>
                            <li>
                                <AgentRow agent />
                            </li>
                        </Rows>
                    </ul>
                </details>
            </Show>
        </PageBody>
    }
}

/// An agent whose manager was terminated stands at the top.
fn teams_of(roster: &[RosterEntry]) -> Teams {
    let present = roster
        .iter()
        .filter(|agent| agent.status != AgentStatus::Terminated);
    let present_ids = HashSet::<AgentId>::from_iter(present.clone().map(|agent| agent.id));
    let mut teams = Teams::new();
    for agent in present {
        let manager_id = agent.reports_to.filter(|id| present_ids.contains(id));
        teams.entry(manager_id).or_default().push(agent.clone());
    }
    teams
}

fn team(teams: Signal<Teams>, manager_id: Option<AgentId>) -> AnyView {
    let members = part(teams, move |teams| {
        teams.get(&manager_id).cloned().unwrap_or_default()
    });
    let branch = move |agent: Signal<RosterEntry>| {
        let id = Some(agent.get_untracked().id);
        view! {
            <li>
                <AgentRow agent />
                <Show when=move || teams.read().contains_key(&id)>
                    <ul>{team(teams, id)}</ul>
                </Show>
            </li>
        }
    };
    view! { <Rows each=members key=|agent| agent.id children=branch /> }.into_any()
}

#[component]
fn AgentRow(agent: Signal<RosterEntry>) -> impl IntoView {
    let id = agent.get_untracked().id;
    let name = move || agent.get().name;
    let about = move || {
        let agent = agent.get();
        let job = job_of(agent.title, agent.role);
        match agent.engine {
            Some(engine) => {
                let runs_on = engine_and_model(&engine, agent.model.as_deref());
                format!("{job} · {runs_on}")
            }
            None => job,
        }
    };
    let last_run = move || match agent.read().last_run_at {
        Some(time) => view! { <Ago time /> }.into_any(),
        None => "Never".into_any(),
    };
    let spent = move || {
        let agent = agent.get();
        let spent = spending(agent.spent_monthly_cents, agent.has_unmetered);
        let is_measured = agent.budget_monthly_cents > 0 && !agent.has_unmetered;
        if is_measured {
            format!("{spent} of {}", money(agent.budget_monthly_cents.into()))
        } else {
            spent
        }
    };
    view! {
        <div class="flex items-center gap-1 rounded-lg pr-2 hover:bg-shade max-md:pr-0">
            <a
                class="flex min-h-13 min-w-0 flex-1 items-center gap-3 rounded-lg pl-2 -outline-offset-2"
                href=format!("/agents/{id}")
            >
                <Avatar subject=Subject::Agent(id) size="large" />
                <span class="grid min-w-0 flex-1 grid-cols-1">
                    <span class="truncate font-medium">{name}</span>
                    <span class="hint truncate">{about}</span>
                </span>
                <span class="w-24 shrink-0 text-soft max-md:hidden">
                    <span class="sr-only">"Last run: "</span>
                    {last_run}
                </span>
                <span class="w-32 shrink-0 text-soft tabular-nums max-md:hidden">
                    <span class="sr-only">"Spent this month: "</span>
                    {spent}
                </span>
                <span class="flex shrink-0 md:w-30">
                    <AgentBadge status=part(agent, |agent| agent.status) />
                </span>
            </a>
            <a
                class="icon-button"
                href=format!("/agents/{id}?tab=history")
                title="Configuration history"
                aria-label=move || format!("History of {}", name())
            >
                <Icon glyph=LuHistory />
            </a>
        </div>
    }
}
