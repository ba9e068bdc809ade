//! This month's spending against the budgets.

use foldback_api::{
    get_budget_overview, get_cost_summary, list_costs_by_agent, resolve_budget_incident,
};
use foldback_model::{
    AgentCost, ApiResult, BudgetIncident, BudgetOverview, CostPeriod, CostSummary, GetCompany,
    IncidentAction, ResolveIncident, Subject, Workspace,
};
use leptos::prelude::*;

use crate::components::{
    Fields, Form, Heading, Input, Section, cents, empty, gauge, keyed_rows, money, person,
    spending_chart,
};
use crate::directory::Directory;
use crate::page::{Address, page};
use crate::screen::Then;

type Data = (CostSummary, Vec<AgentCost>, BudgetOverview);

#[component]
pub fn CostsPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let (company_id, month) = (workspace.company.id, || CostPeriod {
        company_id: workspace.company.id,
        from: None,
        to: None,
    });
    let data = futures::try_join!(
        get_cost_summary(month()),
        list_costs_by_agent(month()),
        get_budget_overview(GetCompany { company_id })
    )?;
    Ok((workspace, data))
}

fn fill(spent: i64, budget: Option<i64>) -> &'static str {
    if budget.is_some_and(|budget| spent >= budget) {
        "fill-bad"
    } else {
        "fill-accent"
    }
}

fn of_budget(spent: i64, budget: Option<i64>) -> String {
    budget.map_or(money(spent), |budget| {
        format!("{} of {}", money(spent), money(budget))
    })
}

fn view(workspace: &Workspace, (summary, agents, budgets): Data, _: Address) -> AnyView {
    let budget_of = |id| {
        budgets
            .policies
            .iter()
            .find(|policy| policy.scope_id == id)
            .map(|policy| i64::from(policy.amount))
    };
    let (spent, budget, chart) = (
        summary.spend_cents,
        budget_of(summary.company_id),
        spending_chart(&summary),
    );
    let row = |AgentCost {
                   agent_id, usage, ..
               }| {
        let (cents, budget) = (usage.cost_cents, budget_of(agent_id));
        view! {
            <li>
                <a class="row" href=format!("/agents/{agent_id}")>
                    <span class="w-36 shrink-0 font-medium">
                        {person(workspace, &Subject::Agent(agent_id))}
                    </span>
                    {gauge(cents, budget.unwrap_or(spent), fill(cents, budget))}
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
        {keyed_rows(&budgets.active_incidents, |open| open.id, |open| incident(workspace, open))}
        <Section title="This month" hint="As agents report it, for private work too.">
            <p class="text-2xl font-semibold tracking-tight tabular-nums">
                {of_budget(spent, budget)}
            </p>
            {budget.map(|whole| gauge(spent, whole, fill(spent, budget)))}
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

fn incident(workspace: &Workspace, incident: &BudgetIncident) -> AnyView {
    let BudgetIncident {
        id,
        company_id,
        scope_id,
        ..
    } = *incident;
    let who = if scope_id == company_id {
        workspace.company.name.clone()
    } else {
        workspace.name_of(&Subject::Agent(scope_id))
    };
    let submit = move |fields: Fields| async move {
        let action = if fields.verb() == "Keep paused" {
            IncidentAction::KeepPaused
        } else {
            IncidentAction::RaiseBudgetAndResume
        };
        let amount = cents(&fields, "New monthly budget")?;
        resolve_budget_incident(ResolveIncident {
            company_id,
            id,
            action,
            amount,
            decision_note: None,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let form = workspace.may_write().then(|| {
        view! {
            <Form verb="Raise and resume" others=&["Keep paused"] inline=true submit>
                <Input
                    label="New monthly budget"
                    placeholder="Dollars; empty adds as much again"
                    optional=true
                />
            </Form>
        }
    });
    let text = format!(
        "{who} has spent {}, so its runs are stopped.",
        of_budget(incident.amount_observed, Some(incident.amount_limit.into()))
    );
    view! {
        <section aria-label="Budget reached" class="card grid grid-cols-1 gap-3 border-bad p-4">
            <p class="font-medium">{text}</p>
            {form}
        </section>
    }
    .into_any()
}
