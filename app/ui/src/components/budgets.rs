//! Says that a budget is nearly used up, or reached.

use foldback_model::costs::{BudgetPolicy, BudgetStatus};
use foldback_model::{Money, Subject};
use leptos::prelude::*;

use crate::data::{Records, Shows};
use crate::store::{AppStore, use_store};
use crate::wording::money;

/// The name of the agent or the company.
pub fn budget_holder(store: AppStore, policy: &BudgetPolicy) -> String {
    match policy.agent_id() {
        Some(agent_id) => store.name(&Subject::Agent(agent_id)),
        None => store.shell().company.name.clone(),
    }
}

/// None while there is room in the budget.
pub fn budget_text(who: &str, spent: Money, budget: i32) -> Option<String> {
    let figures = format!(
        "{who} has spent {} of {}",
        money(spent),
        money(budget.into())
    );
    match BudgetStatus::of(spent, budget) {
        BudgetStatus::Ok => None,
        BudgetStatus::Warning => Some(format!(
            "{figures} this month. Its runs stop when the budget is reached."
        )),
        BudgetStatus::HardStop => Some(format!("{figures}, so its runs are stopped.")),
    }
}

/// Shows nothing while there is room in the budget.
#[component]
pub fn BudgetNotice(
    #[prop(into)] who: Signal<String>,
    #[prop(into)] spent: Signal<Money>,
    #[prop(into)] budget: Signal<i32>,
) -> impl IntoView {
    let store = use_store();
    move || {
        let text = budget_text(&who.read(), spent.get(), budget.get())?;
        let is_reached = BudgetStatus::of(spent.get(), budget.get()) == BudgetStatus::HardStop;
        let link = if is_reached {
            "Decide how to go on"
        } else {
            "See the costs"
        };
        Some(view! {
            <p role="note" class="notice" class:bad=is_reached>
                {text}
                " "
                <a class="font-medium underline underline-offset-2" href=store.path("costs")>
                    {link}
                </a>
            </p>
        })
    }
}

impl Shows for BudgetPolicy {
    fn shows(&self, records: &mut Records) {
        records.watched.extend(self.agent_id().map(|id| id.uuid()));
        records.name(&None, self.agent_id());
    }
}
