//! The budgets that are nearly used up or reached, and the board's answer to one that is reached.

use foldback_api::resolve_budget_incident;
use foldback_model::costs::{
    BudgetPolicy, BudgetStatus, IncidentAction, ResolveIncident, proposed_budget,
};
use foldback_model::{ApiError, ApiResult, Cents, CompanyId, IncidentId};
use icondata_lu::LuCirclePause;
use leptos::prelude::*;

use super::budget_dialog::set_budget;
use super::costs::Costs;
use crate::components::budgets::{budget_holder, budget_text};
use crate::components::{
    ActionButton, Field, Form, FormError, Icon, Rows, SubmitButton, TextInput,
};
use crate::data::{Query, part, use_command, use_save};
use crate::store::use_store;
use crate::wording::money;

#[derive(Clone, PartialEq)]
struct Alert {
    policy: BudgetPolicy,
    /// None unless it is reached, and the board has not yet chosen to keep it.
    incident_id: Option<IncidentId>,
}

impl Alert {
    fn proposed(&self) -> i32 {
        proposed_budget(self.policy.observed_amount, self.policy.amount)
    }
}

fn alerts(costs: &Costs) -> Vec<Alert> {
    let budgets = &costs.budgets;
    let alarming = budgets
        .policies
        .iter()
        .filter(|policy| policy.status != BudgetStatus::Ok);
    let alerts = alarming.map(|policy| {
        let incident = budgets
            .active_incidents
            .iter()
            .find(|incident| incident.scope_id == policy.scope_id);
        Alert {
            policy: policy.clone(),
            incident_id: incident.map(|incident| incident.id),
        }
    });
    alerts.collect()
}

#[component]
pub(super) fn BudgetAlerts(costs: Signal<Costs>, query: Query<Costs>) -> impl IntoView {
    let store = use_store();
    let alerts = part(costs, alerts);
    let row = move |alert: Signal<Alert>| {
        let text = part(alert, move |Alert { policy, .. }| {
            budget_text(
                &budget_holder(store, policy),
                policy.observed_amount,
                policy.amount,
            )
        });
        let warning = move || {
            view! {
                <p role="note" class="notice">
                    {move || text.get()}
                </p>
            }
        };
        view! {
            <Show
                when=move || alert.read().policy.status == BudgetStatus::HardStop
                fallback=warning
            >
                <Reached alert text query />
            </Show>
        }
    };
    view! {
        <Show when=move || !alerts.read().is_empty()>
            <div class="grid grid-cols-1 gap-3">
                <Rows each=alerts key=|alert: &Alert| alert.policy.scope_id children=row />
            </div>
        </Show>
    }
}

#[component]
fn Reached(
    alert: Signal<Alert>,
    text: Signal<Option<String>>,
    query: Query<Costs>,
) -> impl IntoView {
    let store = use_store();
    let is_the_companys = alert.read_untracked().policy.agent_id().is_none();
    let may_raise = move || {
        if is_the_companys {
            store.is_admin()
        } else {
            store.may_write()
        }
    };
    let hint = move || match alert.read().incident_id {
        Some(_) => "They go on when the budget is raised, or the month ends.",
        None => "The board kept this budget. Runs go on when it is raised, or the month ends.",
    };
    let who_may = move || {
        is_the_companys
            .then(|| view! { <p class="px-4 py-3 text-soft">"An admin can raise it."</p> })
    };
    view! {
        <section aria-label="Budget reached" class="card divide-y overflow-hidden shadow-xs">
            <div class="flex items-start gap-3 bg-bad-wash px-4 py-3">
                <Icon glyph=LuCirclePause class="mt-0.5 text-bad" />
                <div class="min-w-0">
                    <p class="font-medium text-bad wrap-anywhere">{move || text.get()}</p>
                    <p>{hint}</p>
                </div>
            </div>
            <Show when=may_raise fallback=who_may>
                <Raise alert query />
            </Show>
        </section>
    }
}

#[component]
fn Raise(alert: Signal<Alert>, query: Query<Costs>) -> impl IntoView {
    let company_id = use_store().company_id();
    let field = Field::new("New monthly budget");
    let save = use_save(move |_| {
        let alert = alert.get_untracked();
        let amount = field.cents();
        async move {
            let amount = amount?.unwrap_or(Cents::clamped(alert.proposed()));
            let spent = alert.policy.observed_amount;
            if BudgetStatus::of(spent, amount.get()) == BudgetStatus::HardStop {
                let problem = format!("must be above the {} that is spent", money(spent));
                return Err(ApiError::invalid(field.label, problem));
            }
            match alert.incident_id {
                Some(id) => {
                    resolve(
                        company_id,
                        id,
                        IncidentAction::RaiseBudgetAndResume,
                        Some(amount),
                    )
                    .await?
                }
                None => set_budget(company_id, alert.policy.agent_id(), amount).await?,
            }
            query.refresh().await;
            Ok(())
        }
    });
    let keep = use_command(move |_| {
        let incident_id = alert.read_untracked().incident_id;
        async move {
            if let Some(id) = incident_id {
                resolve(company_id, id, IncidentAction::KeepPaused, None).await?;
            }
            query.refresh().await;
            Ok(())
        }
    });
    let proposal = move || {
        format!(
            "Left empty, it becomes {}.",
            money(alert.read().proposed().into())
        )
    };
    view! {
        <Form save class="flex flex-wrap items-end gap-2 p-4">
            <div class="w-48 max-sm:w-full">
                <TextInput field placeholder="Dollars" optional=true />
            </div>
            <SubmitButton save class="md:h-8">
                "Raise and resume"
            </SubmitButton>
            <Show when=move || alert.read().incident_id.is_some()>
                <ActionButton action=keep class="md:h-8">
                    "Keep paused"
                </ActionButton>
            </Show>
            <p class="hint w-full">{proposal}</p>
            <FormError save />
        </Form>
    }
}

async fn resolve(
    company_id: CompanyId,
    id: IncidentId,
    action: IncidentAction,
    amount: Option<Cents>,
) -> ApiResult<()> {
    let request = ResolveIncident {
        company_id,
        id,
        action,
        amount,
        decision_note: None,
    };
    resolve_budget_incident(request).await.map(drop)
}
