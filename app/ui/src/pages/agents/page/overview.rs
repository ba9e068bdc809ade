//! The first tab: what stands in the agent's way, what it has done, and how it was last changed.

use foldback_model::Money;
use foldback_model::agents::{Agent, AgentStatus};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::Page;
use super::data::AgentTab;
use super::history::ShownChange;
use super::instructions::instructions_of;
use crate::components::budgets::BudgetNotice;
use crate::components::charts::Gauge;
use crate::components::fields::{FieldRows, field_name};
use crate::components::runs::RunRows;
use crate::components::{ActionButton, Section};
use crate::data::{part, use_command};
use crate::overlays::use_overlays;
use crate::pages::agents::form::Way;
use crate::pages::agents::saving::Edit;
use crate::pages::agents::words::with_plain_way;
use crate::pages::routines::AgentRoutines;
use crate::wording::{counted, money, spending};

const MAX_UNUSED_NAMED: usize = 20;
const INSTRUCTIONS_EXCERPT_CHARS: usize = 1000;

#[component]
pub(super) fn Overview(page: Page) -> impl IntoView {
    let runs = part(page.data, |data| data.runs.clone());
    let description = part(page.agent, |agent| agent.config.capabilities.clone());
    let instructions = part(page.agent, |agent| {
        let text = instructions_of(agent);
        let start = String::from_iter(text.chars().take(INSTRUCTIONS_EXCERPT_CHARS));
        (!start.is_empty()).then_some(start)
    });
    let link = move |tab: AgentTab, label: &'static str| {
        ViewFn::from(move || {
            view! {
                <a class="button small quiet -mr-2" href=move || page.link(tab)>
                    {label}
                </a>
            }
        })
    };
    view! {
        <Notices page />
        <div class="grid grid-cols-1 items-start gap-8 lg:grid-cols-[minmax(0,1fr)_19rem]">
            <div class="grid grid-cols-1 gap-7">
                <Show when=move || description.read().is_some()>
                    <Section title="Description">
                        <p class="leading-relaxed whitespace-pre-wrap wrap-anywhere">
                            {move || description.get()}
                        </p>
                    </Section>
                </Show>
                <Section title="Instructions" actions=link(AgentTab::Instructions, "Open")>
                    <p
                        class="line-clamp-4 leading-relaxed whitespace-pre-wrap wrap-anywhere"
                        class:text-soft=move || instructions.read().is_none()
                    >
                        {move || instructions.get().unwrap_or("It has no instructions yet.".into())}
                    </p>
                </Section>
                <Show when={move || page.agent.read().revision_number > 1}>
                    <Section title="Latest change" actions=link(AgentTab::History, "All changes")>
                        <ShownChange page />
                    </Section>
                </Show>
                <AgentRoutines id=page.id />
                <Section title="Runs" actions=link(AgentTab::Runs, "All runs")>
                    <Show
                        when=move || !runs.read().is_empty()
                        fallback=|| view! { <p class="text-soft">"No runs yet."</p> }
                    >
                        <RunRows runs of_one_agent=true />
                    </Show>
                </Section>
            </div>
            <div class="grid grid-cols-1 gap-7 lg:border-l lg:pl-6">
                <Spending agent=page.agent />
                <Section title="Configuration">
                    <UnusedSettings page />
                    <FieldRows fields=part(page.agent, settings_of) />
                </Section>
            </div>
        </div>
    }
}

/// Without what the heading, the texts and the permissions show.
pub(super) fn settings_of(agent: &Agent) -> Value {
    let mut fields = with_plain_way(json!(agent.config));
    for shown_elsewhere in ["name", "capabilities", "permissions"] {
        fields[shown_elsewhere] = Value::Null;
    }
    if let Some(settings) = fields["adapterConfig"].as_object_mut() {
        settings.remove("instructions");
    }
    fields
}

#[component]
fn Notices(page: Page) -> impl IntoView {
    let agent = page.agent;
    let status = part(agent, |agent| agent.status);
    let starts_here = part(agent, |agent| Way::of(&agent.config) != Way::Elsewhere);
    let warnings = part(page.data, |data| data.detail.launch_warnings.clone());
    let note = |class: &'static str, text: String| {
        view! {
            <p role="note" class=class>
                {text}
            </p>
        }
    };
    let notes = move || match status.get() {
        AgentStatus::Terminated => Vec::new(),
        AgentStatus::PendingApproval => {
            vec![note(
                "notice plain",
                "It cannot work or be changed until the board approves its hire.".into(),
            )]
        }
        _ if starts_here.get() => {
            Vec::from_iter(warnings.get().into_iter().map(|text| note("notice", text)))
        }
        _ => {
            let text = "It has no engine, command or URL, so Foldback does not start it. It can work elsewhere, with a key from its settings.";
            vec![note("notice plain", text.into())]
        }
    };
    let company = part(page.data, |data| data.company.clone());
    let company_budget = move || {
        let company = company.get()?;
        Some(view! {
            <BudgetNotice
                who=company.name
                spent=company.spent_monthly_cents
                budget=company.budget_monthly_cents
            />
        })
    };
    view! {
        <div class="-mb-2 grid grid-cols-1 gap-2 empty:hidden">
            <Show when=move || status.get().is_working()>
                <BudgetNotice
                    who=part(agent, |agent| agent.config.name.clone())
                    spent=part(agent, |agent| agent.spent_monthly_cents)
                    budget=part(agent, |agent| agent.config.budget_monthly_cents)
                />
                {company_budget}
            </Show>
            {notes}
        </div>
    }
}

#[component]
fn Spending(agent: Signal<Agent>) -> impl IntoView {
    let spent = part(agent, |agent| agent.spent_monthly_cents);
    let budget = part(agent, |agent| {
        Money::from(agent.config.budget_monthly_cents)
    });
    let amount = part(agent, |agent| {
        spending(agent.spent_monthly_cents, agent.has_unmetered)
    });
    let has_budget = move || !budget.get().is_zero();
    let measure = move || match (has_budget(), agent.read().has_unmetered) {
        (false, _) => " this month".into(),
        (true, false) => format!(" of {} this month", money(budget.get())),
        (true, true) => format!(" this month. Its budget is {}.", money(budget.get())),
    };
    let fill = Signal::derive(move || {
        if spent.get() < budget.get() {
            "fill-accent"
        } else {
            "fill-bad"
        }
    });
    view! {
        <Section title="Spending">
            <p class="text-soft">
                <span class="text-xl font-semibold tracking-tight text-ink tabular-nums">
                    {amount}
                </span>
                {measure}
            </p>
            <Show when=has_budget>
                <Gauge part=spent whole=budget fill />
            </Show>
        </Section>
    }
}

fn unused_paths(agent: &Agent) -> Vec<Vec<String>> {
    let paths = agent.config.unused_settings().into_iter();
    paths
        .map(|path| path.into_iter().map(String::from).collect())
        .collect()
}

/// Other programs may store settings that Foldback does not read.
#[component]
fn UnusedSettings(page: Page) -> impl IntoView {
    let overlays = use_overlays();
    let paths = part(page.agent, unused_paths);
    let text = move || {
        let paths = paths.get();
        let mut names = Vec::from_iter(
            paths
                .iter()
                .take(MAX_UNUSED_NAMED)
                .map(|path| field_name(path)),
        );
        if paths.len() > MAX_UNUSED_NAMED {
            names.push(format!("and {} more", paths.len() - MAX_UNUSED_NAMED));
        }
        let count = counted(paths.len() as i64, "setting has", "settings have");
        format!("{count} no effect: {}.", names.join(", "))
    };
    let remove = use_command(move |_| {
        let mut patch = json!({});
        for path in paths.get() {
            *path.iter().fold(&mut patch, |parent, key| &mut parent[key]) = Value::Null;
        }
        let edit = Edit {
            agent_id: page.id,
            base_revision: page.agent.read().revision_number,
            fields: patch.as_object().cloned().unwrap_or_default(),
            is_affected_by: |_| true,
        };
        async move {
            edit.save(overlays).await?;
            page.query.refresh().await;
            Ok(())
        }
    });
    view! {
        <Show when=move || !paths.read().is_empty()>
            <div class="notice grid justify-items-start gap-2">
                <p role="note">{text}</p>
                <Show when=move || page.may_edit.get()>
                    <ActionButton action=remove class="small">
                        "Remove unused settings"
                    </ActionButton>
                </Show>
            </div>
        </Show>
    }
}
