//! This month's spending against the budgets.

use foldback_api::{get_budget_overview, get_cost_summary, list_costs_by_agent};
use foldback_model::companies::GetCompany;
use foldback_model::costs::{AgentCost, BudgetOverview, BudgetStatus, CostPeriod, CostSummary};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Subject};
use leptos::prelude::*;

use super::budgets;
use crate::components::{
    Heading, Section, empty, gauge, keyed_rows, money, person, spending_chart,
};
use crate::page::{Address, page};

type Data = (CostSummary, Vec<AgentCost>, BudgetOverview);

#[component]
pub fn CostsPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let month = || CostPeriod::of(company_id);
    let data = futures::try_join!(
        get_cost_summary(month()),
        list_costs_by_agent(month()),
        get_budget_overview(GetCompany { company_id })
    )?;
    Ok((workspace, data))
}

fn fill(spent: i64, budget: Option<i32>) -> &'static str {
    match BudgetStatus::of(spent, budget.unwrap_or(0)) {
        BudgetStatus::Ok => "fill-accent",
        BudgetStatus::Warning => "fill-private",
        BudgetStatus::HardStop => "fill-bad",
    }
}

fn of_budget(spent: i64, budget: Option<i32>) -> String {
    budget.map_or(money(spent), |budget| {
        format!("{} of {}", money(spent), money(budget.into()))
    })
}

fn view(workspace: &Workspace, (summary, agents, budgets): Data, _: Address) -> AnyView {
    let budget_of = |agent_id| {
        budgets
            .policies
            .iter()
            .find(|policy| policy.agent_id() == agent_id)
            .map(|policy| policy.amount)
    };
    let spent = summary.spend_cents;
    let budget = budget_of(None);
    let chart = spending_chart(&summary);
    let row = |AgentCost {
                   agent_id, usage, ..
               }| {
        let cents = usage.cost_cents;
        let budget = budget_of(Some(agent_id));
        view! {
            <li>
                <a class="row" href=format!("/agents/{agent_id}")>
                    <span class="w-36 shrink-0 font-medium">
                        {person(workspace, &Subject::Agent(agent_id))}
                    </span>
                    {gauge(cents, budget.map_or(spent, i64::from), fill(cents, budget))}
                    <span class="hint w-32 shrink-0 text-right tabular-nums max-sm:hidden">
                        {format!("{} tokens", usage.input_tokens + usage.output_tokens)}
                    </span>
                    <span class="shrink-0 text-right tabular-nums sm:w-40">
                        {of_budget(cents, budget)}
                    </span>
                </a>
            </li>
        }
    };
    let rows = if agents.is_empty() {
        empty("No agent has reported a cost this month.")
    } else {
        view! { <ul class="rows">{keyed_rows(agents, |cost| cost.agent_id, row)}</ul> }.into_any()
    };
    view! {
        <Heading title="Costs" />
        {budgets::alerts(workspace, &budgets)}
        <Section title="This month" hint="As agents report it, for private work too.">
            <p class="text-2xl font-semibold tracking-tight tabular-nums">
                {of_budget(spent, budget)}
            </p>
            {budget.map(|whole| gauge(spent, whole.into(), fill(spent, budget)))}
            {chart}
        </Section>
        <Section
            title="By agent"
            hint="A bar shows the share of the agent's budget, or of all spending if it has none."
        >
            {rows}
        </Section>
    }
    .into_any()
}
