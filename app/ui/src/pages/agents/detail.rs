//! One agent: its configuration and history, beside its permissions and keys.

use foldback_api::{get_agent, get_agent_trust, list_agent_keys, list_runs, update_agent};
use foldback_model::agents::{
    AdapterType, Agent, AgentDetail, AgentKey, AgentPath, AgentStatus, AgentTrust, GetTrust,
    ListAgentKeys,
};
use foldback_model::overview::Workspace;
use foldback_model::runs::{ListRuns, Run};
use foldback_model::{ApiResult, Limit, Subject};
use leptos::prelude::*;
use serde_json::{Value, json};

use super::config_form::{changed_fields, config_fields, typed};
use super::history::{self, History};
use super::{keys, standing, trust};
use crate::components::{
    Disclosure, Fields, Form, Heading, Pinned, Section, budget_notice, company_budget_notice,
    field_rows, money, run_rows, wake_button,
};
use crate::directory::{Directory, subject_value};
use crate::page::{Address, page, workspace_of};
use crate::screen::Then;

type Data = (AgentDetail, History, Vec<AgentKey>, Vec<Run>, AgentTrust);

#[component]
pub fn AgentPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let detail = get_agent(AgentPath {
        id: address.segment("id", "Agent")?,
        company_id: None,
    })
    .await?;
    let Agent { id, company_id, .. } = detail.agent;
    let keys = ListAgentKeys {
        id: id.into(),
        company_id: None,
        limit: Some(Limit::clamped(i32::MAX)),
        offset: None,
        cursor: None,
    };
    let runs = ListRuns {
        agent_id: Some(id),
        limit: Some(Limit::clamped(5)),
        ..ListRuns::of(company_id)
    };
    let trust = GetTrust {
        id: id.into(),
        company_id: None,
        issue_id: None,
    };
    let (workspace, history, keys, runs, trust) = futures::try_join!(
        workspace_of(company_id),
        history::load(id, &address),
        list_agent_keys(keys),
        list_runs(runs),
        get_agent_trust(trust)
    )?;
    Ok((workspace, (detail, history, keys, runs, trust)))
}

fn view(
    workspace: &Workspace,
    (detail, history, keys, runs, trust): Data,
    address: Address,
) -> AnyView {
    let agent = &detail.agent;
    let title = agent.config.name.clone();
    let badge = standing::status_badge(agent.status);
    let controls = standing::controls(workspace, agent);
    let chain = detail.chain_of_command.iter().rev().map(|manager| {
        view! {
            " › "
            <a class="hover:text-ink" href=format!("/agents/{}", manager.id)>
                {manager.name.clone()}
            </a>
        }
    });
    let pending = agent.status == AgentStatus::PendingApproval;
    let approval = detail.hire_approval_id.map(|id| {
        view! {
            <a class="link" href=format!("/approvals/{id}")>
                "Hire approval"
            </a>
        }
    });
    let tasks = format!(
        "{}?assignee={}",
        workspace.path("issues"),
        subject_value(&Subject::Agent(agent.id))
    );
    view! {
        <div class="grid grid-cols-1 gap-1">
            <nav aria-label="Chain of command" class="text-soft">
                <a class="hover:text-ink" href=workspace.path("agents")>
                    "Agents"
                </a>
                {chain.collect_view()}
            </nav>
            <Heading title>{badge} {controls}</Heading>
            <p class="flex gap-4">
                <a class="link" href=tasks>
                    "Assigned tasks"
                </a>
                {approval}
            </p>
        </div>
        {pending
            .then(|| {
                view! {
                    <p class="rounded-md bg-accent-wash px-3 py-2 text-accent">
                        "It cannot work or be changed until the board approves its hire."
                    </p>
                }
            })}
        {trust::panel(workspace, &trust)}
        <div class="split">
            <div class="grid grid-cols-1 gap-7">
                {run_section(workspace, &detail, runs)} {configuration(workspace, agent)}
                {history::view(workspace, agent, history, &address)}
            </div>
            <aside class="grid grid-cols-1 gap-7">
                {standing::permissions(workspace, agent)} {keys::view(workspace, agent, keys)}
            </aside>
        </div>
    }
    .into_any()
}

fn run_section(
    workspace: &Workspace,
    AgentDetail {
        agent,
        launch_warnings,
        ..
    }: &AgentDetail,
    runs: Vec<Run>,
) -> AnyView {
    let destination = if agent.config.adapter() == Some(AdapterType::Http) {
        "url"
    } else {
        "command"
    };
    let started_here = agent.config.adapter_config[destination]
        .as_str()
        .is_some_and(|text| !text.is_empty());
    let notes = match started_here {
        true => launch_warnings.iter().map(|warning| view! {
            <p role="note" class="notice wrap-anywhere">
                {warning.clone()}
            </p>
        }).collect_view().into_any(),
        false => view! {
            <p class="text-soft">
                "It has no command or URL, so Foldback does not start it. It can work elsewhere, with a key."
            </p>
        }.into_any(),
    };
    let budgets = agent.status.is_working().then(|| {
        let own = budget_notice(
            workspace,
            &agent.config.name,
            agent.spent_monthly_cents,
            agent.config.budget_monthly_cents,
        );
        (own, company_budget_notice(workspace))
    });
    let wake = (started_here && workspace.may_write() && agent.status.is_working())
        .then(|| wake_button("Run now", agent.id, None));
    let all = format!("{}?agent=agent:{}", workspace.path("runs"), agent.id);
    let spent = money(agent.spent_monthly_cents);
    let all = (!runs.is_empty()).then(|| {
        view! {
            <a class="button" href=all>
                "All runs"
            </a>
        }
    });
    let rows = (!runs.is_empty()).then(|| run_rows(workspace, runs));
    view! {
        <Section title="Runs">
            {budgets} {notes} {rows}
            <div class="actions items-center">
                {wake} {all} <span class="hint">{format!("{spent} spent this month")}</span>
            </div>
        </Section>
    }
    .into_any()
}

fn configuration(workspace: &Workspace, agent: &Agent) -> AnyView {
    let mut shown = json!(agent.config);
    (shown["name"], shown["permissions"]) = (Value::Null, Value::Null);
    let id = agent.id;
    let version = agent.revision_number.to_string();
    let config = agent.config.clone();
    let submit = move |fields: Fields| {
        let changed = changed_fields(&fields, Some(&config));
        async move {
            let mut update = Value::Object(changed?);
            (update["id"], update["expectedRevision"]) =
                (json!(id), json!(fields.get::<i32>("Version")?));
            update_agent(typed(update)?).await.map(|_| Then::Refresh)
        }
    };
    let editor = (workspace.may_write() && agent.status.is_working()).then(|| {
        let inputs = config_fields(workspace, Some(id), Some(&agent.config));
        view! {
            <Disclosure label="Edit configuration">
                <Form verb="Save" submit>
                    {inputs}
                    <Pinned version />
                </Form>
            </Disclosure>
        }
    });
    let fields = field_rows(workspace, &shown);
    let warnings = agent.config_warnings.iter().map(|warning| {
        view! {
            <p role="note" class="notice wrap-anywhere">
                {warning.clone()}
            </p>
        }
    });
    let warnings = warnings.collect_view();
    view! {
        <Section title="Configuration">
            {warnings} <div class="card p-4">{fields}</div> {editor}
        </Section>
    }
    .into_any()
}
