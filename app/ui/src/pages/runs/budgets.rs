//! The budgets that are nearly used up or reached, and the board's answer to one that is reached.

use foldback_api::{resolve_budget_incident, set_agent_budget, set_company_budget};
use foldback_model::companies::Role;
use foldback_model::costs::{
    BudgetOverview, BudgetPolicy, BudgetStatus, IncidentAction, ResolveIncident, SetAgentBudget,
    SetCompanyBudget, proposed_budget,
};
use foldback_model::overview::Workspace;
use foldback_model::{AgentId, ApiError, ApiResult, Cents, CompanyId, IncidentId};
use leptos::prelude::*;

use crate::components::{
    Button, Fields, Form, Input, budget_holder, budget_text, cents, keyed_rows, money,
};
use crate::screen::Then;

const NEW_BUDGET: &str = "New monthly budget";

/// A budget that is reached.
#[derive(Clone, Copy)]
struct Stop {
    company_id: CompanyId,
    /// None for the company's budget.
    agent_id: Option<AgentId>,
    /// None once the board has chosen to keep the budget.
    incident_id: Option<IncidentId>,
    spent: i64,
    proposed: i32,
}

pub fn alerts(workspace: &Workspace, budgets: &BudgetOverview) -> AnyView {
    let alerts = budgets
        .policies
        .iter()
        .filter(|policy| policy.status != BudgetStatus::Ok);
    keyed_rows(
        alerts,
        |policy| policy.scope_id,
        |policy| alert(workspace, budgets, policy),
    )
}

fn alert(workspace: &Workspace, budgets: &BudgetOverview, policy: &BudgetPolicy) -> AnyView {
    let who = budget_holder(workspace, policy);
    let text = budget_text(&who, policy.observed_amount, policy.amount);
    if policy.status == BudgetStatus::Warning {
        return view! {
            <p role="note" class="notice">
                {text}
            </p>
        }
        .into_any();
    }
    let mut incidents = budgets.active_incidents.iter();
    let incident = incidents.find(|incident| incident.scope_id == policy.scope_id);
    let stop = Stop {
        company_id: workspace.company.id,
        agent_id: policy.agent_id(),
        incident_id: incident.map(|incident| incident.id),
        spent: policy.observed_amount,
        proposed: proposed_budget(policy.observed_amount, policy.amount),
    };
    let is_the_companys = stop.agent_id.is_none();
    let deciding_role = if is_the_companys {
        Role::Admin
    } else {
        Role::Member
    };
    let controls = if workspace.role >= deciding_role {
        Some(controls(stop))
    } else {
        is_the_companys
            .then(|| view! { <p class="text-soft">"An admin can raise it."</p> }.into_any())
    };
    let hint = match stop.incident_id {
        Some(_) => "They go on when the budget is raised, or the month ends.",
        None => "The board kept this budget. Runs go on when it is raised, or the month ends.",
    };
    view! {
        <section aria-label="Budget reached" class="card grid grid-cols-1 gap-3 border-bad p-4">
            <div>
                <p class="font-medium">{text}</p>
                <p class="text-soft">{hint}</p>
            </div>
            {controls}
        </section>
    }
    .into_any()
}

fn controls(stop: Stop) -> AnyView {
    let keep = stop.incident_id.map(|id| {
        let action = move || resolve(stop, id, IncidentAction::KeepPaused, None);
        view! {
            <Button class="justify-self-start" action>
                "Keep paused"
            </Button>
        }
    });
    let proposal = format!("Left empty, it becomes {}.", money(stop.proposed.into()));
    view! {
        <Form verb="Raise and resume" inline=true submit=move |fields| raise(stop, fields)>
            <Input label=NEW_BUDGET placeholder="Dollars" optional=true />
        </Form>
        <p class="hint">{proposal}</p>
        {keep}
    }
    .into_any()
}

async fn raise(stop: Stop, fields: Fields) -> ApiResult<Then> {
    let amount = cents(&fields, NEW_BUDGET)?.unwrap_or(Cents::clamped(stop.proposed));
    if BudgetStatus::of(stop.spent, amount.get()) == BudgetStatus::HardStop {
        let problem = format!("must be above the {} that is spent", money(stop.spent));
        return Err(ApiError::invalid(NEW_BUDGET, problem));
    }
    if let Some(id) = stop.incident_id {
        return resolve(stop, id, IncidentAction::RaiseBudgetAndResume, Some(amount)).await;
    }
    if let Some(agent_id) = stop.agent_id {
        let request = SetAgentBudget {
            id: agent_id.into(),
            company_id: None,
            budget_monthly_cents: amount,
        };
        set_agent_budget(request).await?;
    } else {
        let request = SetCompanyBudget {
            company_id: stop.company_id,
            budget_monthly_cents: amount,
        };
        set_company_budget(request).await?;
    }
    Ok(Then::Refresh)
}

async fn resolve(
    stop: Stop,
    id: IncidentId,
    action: IncidentAction,
    amount: Option<Cents>,
) -> ApiResult<Then> {
    let request = ResolveIncident {
        company_id: stop.company_id,
        id,
        action,
        amount,
        decision_note: None,
    };
    resolve_budget_incident(request).await?;
    Ok(Then::Refresh)
}
