//! This month's spending against the budgets.

use foldback_api::{get_budget_overview, get_cost_summary, list_costs_by_agent};
use foldback_model::companies::GetCompany;
use foldback_model::costs::{AgentCost, BudgetOverview, BudgetStatus, CostPeriod, CostSummary};
use foldback_model::runs::RunStatus;
use foldback_model::{Action, AgentId, ApiResult, CompanyId, Money, Subject};
use icondata_lu::{LuCoins, LuPencil};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::budget_dialog::{Budget, BudgetDialog};
use super::cost_lists::CostLists;
use super::stops::BudgetAlerts;
use crate::components::charts::{Gauge, SpendingChart};
use crate::components::runs::tokens;
use crate::components::{Button, Empty, Icon, PageBody, PageHeader, Person, Rows, Section};
use crate::data::{Change, Entity, Loaded, Query, Records, Shows, part, use_query};
use crate::store::use_store;
use crate::wording::{money, spending};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Costs {
    summary: CostSummary,
    agents: Vec<AgentCost>,
    pub budgets: BudgetOverview,
}

impl Shows for Costs {
    fn shows(&self, records: &mut Records) {
        self.budgets.policies.shows(records);
        records
            .people
            .extend(self.agents.iter().map(|cost| Subject::Agent(cost.agent_id)));
        records.watched.extend(
            self.budgets
                .active_incidents
                .iter()
                .map(|incident| incident.approval_id.uuid()),
        );
    }
}

/// One agent's month.
#[derive(Clone, PartialEq)]
struct Spending {
    agent_id: AgentId,
    tokens: i64,
    budget: Budget,
}

impl Costs {
    /// None stands for the company.
    fn budget_of(&self, agent_id: Option<AgentId>, spent: Money, has_unmetered: bool) -> Budget {
        let policy = self
            .budgets
            .policies
            .iter()
            .find(|policy| policy.agent_id() == agent_id);
        Budget {
            agent_id,
            amount: policy.map_or(0, |policy| policy.amount),
            spent,
            has_unmetered,
        }
    }

    /// The agents that have spent something, highest first, and then the others that have a budget.
    fn by_agent(&self) -> Vec<Spending> {
        let mut rows = Vec::new();
        for AgentCost {
            agent_id, usage, ..
        } in &self.agents
        {
            rows.push(Spending {
                agent_id: *agent_id,
                tokens: usage.tokens(),
                budget: self.budget_of(Some(*agent_id), usage.cost_cents, usage.has_unmetered),
            });
        }
        for agent_id in self
            .budgets
            .policies
            .iter()
            .filter_map(|policy| policy.agent_id())
        {
            if rows.iter().all(|row| row.agent_id != agent_id) {
                rows.push(Spending {
                    agent_id,
                    tokens: 0,
                    budget: self.budget_of(Some(agent_id), Money::ZERO, false),
                });
            }
        }
        rows
    }
}

async fn load(company_id: CompanyId) -> ApiResult<Costs> {
    let (summary, agents, budgets) = futures::try_join!(
        get_cost_summary(CostPeriod::of(company_id)),
        list_costs_by_agent(CostPeriod::of(company_id)),
        get_budget_overview(GetCompany { company_id }),
    )?;
    Ok(Costs {
        summary,
        agents,
        budgets,
    })
}

/// An engine with no model connection reports nothing, so the start of its run is the only news.
pub(super) fn moves_spending(change: &Change) -> bool {
    matches!(
        change,
        Change::Costs
            | Change::Run {
                status: RunStatus::Running,
                ..
            }
    )
}

fn changes_costs(change: &Change) -> bool {
    let may_set_a_budget = matches!(change.entity(), Some(Entity::Agent(_) | Entity::Company));
    moves_spending(change) || may_set_a_budget || change.action() == Some(Action::ApprovalCreated)
}

#[component]
pub fn CostsPage() -> impl IntoView {
    let query = use_query(|| (), |shell, ()| load(shell.company.id))
        .refresh_on(|change, _| changes_costs(change));
    let children = move |costs: Signal<Costs>| view! { <Layout costs query /> };
    view! { <Loaded query children /> }
}

#[component]
fn Layout(costs: Signal<Costs>, query: Query<Costs>) -> impl IntoView {
    let store = use_store();
    let editing = RwSignal::new(None::<Budget>);
    let company = part(costs, |costs| {
        costs.budget_of(None, costs.summary.spend_cents, costs.summary.has_unmetered)
    });
    let total = part(company, |company| company.spent);
    let agents = part(costs, Costs::by_agent);
    let row = move |spending: Signal<Spending>| view! { <AgentRow spending total editing /> };
    let nobody = || {
        view! {
            <Empty glyph=LuCoins>
                <p>"No agent has spent anything this month."</p>
            </Empty>
        }
    };
    view! {
        <PageHeader title="Costs">
            <Show when=move || store.is_admin()>
                <Button on:click=move |_| {
                    editing.set(Some(company.get_untracked()))
                }>"Set the company's budget"</Button>
            </Show>
        </PageHeader>
        <PageBody>
            <BudgetAlerts costs query />
            <Section title="This month" hint="For the whole company, private work included.">
                <p class="text-2xl font-semibold tracking-tight tabular-nums">
                    <Figures budget=company />
                </p>
                <Show when={move || company.get().amount > 0}>
                    <div class="mb-2">
                        <BudgetGauge budget=company total />
                    </div>
                </Show>
                <SpendingChart summary=part(costs, |costs| costs.summary.clone()) />
            </Section>
            <Section
                title="By agent"
                hint="A bar shows the share of the agent's budget, or of all spending if it has none."
            >
                <Show when=move || !agents.read().is_empty() fallback=nobody>
                    <ul class="rows">
                        <Rows
                            each=agents
                            key=|spending: &Spending| spending.agent_id
                            children=row
                        />
                    </ul>
                </Show>
            </Section>
            <CostLists total />
        </PageBody>
        <BudgetDialog editing query />
    }
}

/// "$4.50 of $10", or just what is spent.
#[component]
fn Figures(budget: Signal<Budget>) -> impl IntoView {
    move || {
        let budget = budget.get();
        figures(budget.spent, budget.has_unmetered, budget.amount)
    }
}

/// A limit of 0 means none. Unmetered calls get a line of their own, so that a column of amounts stays narrow.
pub(super) fn figures(spent: Money, has_unmetered: bool, limit: i32) -> impl IntoView {
    let is_unknown = has_unmetered && spent.is_zero();
    let budget = (limit > 0).then(|| money(limit.into()));
    let mut beside = None;
    let mut below = None;
    if is_unknown {
        below = budget.map(|budget| format!(" with a budget of {budget}"));
    } else {
        beside = budget.map(|budget| format!(" of {budget}"));
        if has_unmetered {
            below = Some(" and unmetered calls".to_owned());
        }
    }
    view! {
        {spending(spent, is_unknown)}
        <span class="font-normal text-soft">{beside}</span>
        <span class="hint block font-normal tracking-normal">{below}</span>
    }
}

/// Without a limit, it shows the share of `total`.
#[component]
fn BudgetGauge(budget: Signal<Budget>, total: Signal<Money>) -> impl IntoView {
    let spent = part(budget, |budget| budget.spent);
    let whole = part(budget, move |budget| match budget.amount {
        0 => total.get(),
        amount => Money::from(amount),
    });
    let fill = part(budget, |budget| {
        match BudgetStatus::of(budget.spent, budget.amount) {
            BudgetStatus::Ok => "fill-accent",
            BudgetStatus::Warning => "fill-private",
            BudgetStatus::HardStop => "fill-bad",
        }
    });
    view! { <Gauge part=spent whole fill /> }
}

#[component]
fn AgentRow(
    spending: Signal<Spending>,
    total: Signal<Money>,
    editing: RwSignal<Option<Budget>>,
) -> impl IntoView {
    let store = use_store();
    let agent_id = spending.read_untracked().agent_id;
    let budget = part(spending, |spending| spending.budget);
    let label = Signal::derive(move || {
        format!(
            "Set the budget of {}",
            store.name(&Subject::Agent(agent_id))
        )
    });
    view! {
        <li class="row max-sm:flex-wrap max-sm:gap-y-1 max-sm:pb-3">
            <a
                class="flex min-w-0 font-medium hover:underline max-sm:flex-1 max-sm:py-2 sm:w-40 sm:shrink-0"
                href=format!("/agents/{agent_id}")
            >
                <Person subject=Subject::Agent(agent_id) />
            </a>
            <span class="min-w-0 grow max-sm:order-last max-sm:w-full">
                <BudgetGauge budget total />
            </span>
            <span class="hint w-28 shrink-0 text-right tabular-nums max-sm:hidden">
                {move || tokens(spending.read().tokens)}
            </span>
            <span class="shrink-0 text-right tabular-nums sm:w-36">
                <Figures budget />
            </span>
            <Show when=move || store.may_write()>
                <Button
                    class="quiet small -mr-1"
                    label
                    on:click=move |_| editing.set(Some(budget.get_untracked()))
                >
                    <Icon glyph=LuPencil class="size-3.5" />
                </Button>
            </Show>
        </li>
    }
}
