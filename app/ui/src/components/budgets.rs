//! Says that a budget is nearly used up, or reached.

use foldback_model::Subject;
use foldback_model::costs::{BudgetPolicy, BudgetStatus};
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use super::money;
use crate::directory::Directory;

/// The name of the agent or the company.
pub fn budget_holder(workspace: &Workspace, policy: &BudgetPolicy) -> String {
    match policy.agent_id() {
        Some(agent_id) => workspace.name_of(&Subject::Agent(agent_id)),
        None => workspace.company.name.clone(),
    }
}

pub fn budget_text(who: &str, spent: i64, budget: i32) -> Option<String> {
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

pub fn budget_notice(workspace: &Workspace, who: &str, spent: i64, budget: i32) -> Option<AnyView> {
    let text = budget_text(who, spent, budget)?;
    let is_reached = BudgetStatus::of(spent, budget) == BudgetStatus::HardStop;
    let link = if is_reached {
        "Decide how to go on"
    } else {
        "See the costs"
    };
    let notice = view! {
        <p role="note" class="notice">
            {text}
            " "
            <a class="underline" href=workspace.path("costs")>
                {link}
            </a>
        </p>
    };
    Some(notice.into_any())
}

pub fn company_budget_notice(workspace: &Workspace) -> Option<AnyView> {
    let company = &workspace.company;
    budget_notice(
        workspace,
        &company.name,
        company.spent_monthly_cents,
        company.budget_monthly_cents,
    )
}
