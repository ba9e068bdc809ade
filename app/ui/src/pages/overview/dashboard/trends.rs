//! The whole company's runs and spending.

use foldback_api::get_trends;
use foldback_model::companies::GetCompany;
use foldback_model::costs::BudgetPolicy;
use foldback_model::overview::{RunDay, Trends};
use leptos::prelude::*;

use crate::components::Section;
use crate::components::budgets::{BudgetNotice, budget_holder};
use crate::components::charts::{Bar, BarChart, SpendingChart, day_label};
use crate::data::{Change, Entity, Loaded, part, use_query};
use crate::store::use_store;
use crate::wording::{counted, money, spending};

shows!(Trends: strained_budgets);

#[component]
pub(super) fn TrendsSection() -> impl IntoView {
    let query = use_query(
        || (),
        |shell, ()| {
            get_trends(GetCompany {
                company_id: shell.company.id,
            })
        },
    )
    .refresh_on(|change, _| changes_trends(change));
    view! { <Loaded query inline=true children=|trends| view! { <Charts trends /> } /> }
}

fn changes_trends(change: &Change) -> bool {
    let may_change_a_budget = matches!(change.entity(), Some(Entity::Agent(_) | Entity::Company));
    may_change_a_budget || matches!(change, Change::Run { .. } | Change::Costs)
}

#[component]
fn Charts(trends: Signal<Trends>) -> impl IntoView {
    let store = use_store();
    let budgets = part(trends, |trends| trends.strained_budgets.clone());
    let notice = move |budget: BudgetPolicy| {
        let who = budget_holder(store, &budget);
        view! { <BudgetNotice who spent=budget.observed_amount budget=budget.amount /> }
    };
    let agents = part(trends, |trends| {
        let running = counted(trends.agents.running, "agent", "agents");
        let stopped = trends.agents.paused + trends.agents.error;
        format!("{running} running, {stopped} stopped")
    });
    let spent = part(trends, |trends| {
        let amount = trends.spending.spend_cents;
        if trends.spending.has_unmetered {
            format!("This month: {}", spending(amount, true))
        } else {
            format!("{} spent this month", money(amount))
        }
    });
    let actions = move || {
        view! {
            <a class="button quiet small" href=store.path("agents")>
                {agents}
            </a>
            <a class="button quiet small" href=store.path("costs")>
                {spent}
            </a>
        }
    };
    let days = part(trends, |trends| {
        Vec::from_iter(trends.run_activity.iter().map(bar))
    });
    view! {
        <Section
            title="Runs and spending"
            hint="For the whole company, so they count private work too."
            actions
        >
            {move || budgets.get().into_iter().map(notice).collect_view()}
            <div class="grid grid-cols-1 gap-4 lg:grid-cols-2">
                <BarChart name="Runs by day" bars=days scale=|top| top.to_string() />
                <SpendingChart summary=part(trends, |trends| trends.spending.clone()) />
            </div>
        </Section>
    }
}

fn bar(day: &RunDay) -> Bar {
    let runs = counted(day.total, "run", "runs");
    let others = day.total - day.succeeded - day.failed;
    Bar {
        label: day_label(day.date),
        text: format!("{runs}, {} succeeded, {} failed", day.succeeded, day.failed),
        parts: vec![
            (day.succeeded, "fill-good/60"),
            (day.failed, "fill-bad/75"),
            (others, "fill-edge"),
        ],
    }
}
