//! Sets the monthly budget of the company or of an agent.

use foldback_api::{set_agent_budget, set_company_budget};
use foldback_model::costs::{BudgetStatus, SetAgentBudget, SetCompanyBudget};
use foldback_model::{AgentId, ApiResult, Cents, CompanyId, Money, Subject};
use leptos::prelude::*;

use super::costs::Costs;
use crate::components::{Dialog, Field, Form, TextInput};
use crate::data::{Query, use_save};
use crate::store::use_store;
use crate::wording::{dollars, money, parse_dollars};

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Budget {
    /// None for the company's.
    pub agent_id: Option<AgentId>,
    /// 0 means no limit.
    pub amount: i32,
    pub spent: Money,
    pub has_unmetered: bool,
}

pub(super) async fn set_budget(
    company_id: CompanyId,
    agent_id: Option<AgentId>,
    amount: Cents,
) -> ApiResult<()> {
    let Some(agent_id) = agent_id else {
        let request = SetCompanyBudget {
            company_id,
            budget_monthly_cents: amount,
        };
        return set_company_budget(request).await.map(drop);
    };
    let request = SetAgentBudget {
        id: agent_id.into(),
        company_id: None,
        budget_monthly_cents: amount,
    };
    set_agent_budget(request).await.map(drop)
}

#[component]
pub(super) fn BudgetDialog(
    editing: RwSignal<Option<Budget>>,
    query: Query<Costs>,
) -> impl IntoView {
    let store = use_store();
    let close = Callback::new(move |()| editing.set(None));
    let title = Signal::derive(
        move || match editing.get().and_then(|budget| budget.agent_id) {
            Some(agent_id) => format!("Budget of {}", store.name(&Subject::Agent(agent_id))),
            None => "The company's budget".into(),
        },
    );
    view! {
        <Dialog open=Signal::derive(move || editing.get().is_some()) on_close=close title>
            {editing.get_untracked().map(|budget| view! { <BudgetForm budget query close /> })}
        </Dialog>
    }
}

#[component]
fn BudgetForm(budget: Budget, query: Query<Costs>, close: Callback<()>) -> impl IntoView {
    let store = use_store();
    let present = if budget.amount > 0 {
        dollars(budget.amount.into())
    } else {
        String::new()
    };
    let field = Field::holding("Monthly budget", present);
    let save = use_save(move |_| {
        let amount = field.cents();
        async move {
            let amount = amount?.unwrap_or(Cents::clamped(0));
            set_budget(store.company_id(), budget.agent_id, amount).await?;
            query.refresh().await;
            close.try_run(());
            Ok(())
        }
    });
    let warning = move || {
        let amount = parse_dollars(&field.text.read())?;
        let stops_runs = BudgetStatus::of(budget.spent, amount) == BudgetStatus::HardStop;
        let text = format!(
            "{} is spent already, so this budget stops its runs at once.",
            money(budget.spent)
        );
        stops_runs.then(|| {
            view! {
                <p role="note" class="notice">
                    {text}
                </p>
            }
        })
    };
    view! {
        <Form save verb="Save" cancel=close>
            <TextInput
                field
                placeholder="No limit"
                hint="In dollars. Runs stop when it is reached."
                optional=true
                autofocus=true
            />
            {warning}
        </Form>
    }
}
