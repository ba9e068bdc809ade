use foldback_api::{approve, hire_agent, list_agents, list_approvals, reject};
use foldback_model::*;
use leptos::prelude::*;

use crate::components::{Avatar, Button, Disclosure, Fields, Form, Heading, Input, Select, empty};
use crate::directory::{Directory, options_of};
use crate::page::{Address, page};
use crate::screen::Then;

type Data = (Vec<Agent>, Vec<Approval>);

#[component]
pub fn AgentListPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let (company_id, limit) = (workspace.company.id, Some(Limit::clamped(i32::MAX)));
    let pending = ListApprovals { company_id, status: vec![ApprovalStatus::Pending], limit, ..Default::default() };
    let data = futures::try_join!(
        list_agents(ListAgents { company_id, limit, ..Default::default() }),
        list_approvals(pending)
    )?;
    Ok((workspace, data))
}

fn view(workspace: &Workspace, (agents, approvals): Data, _: Address) -> AnyView {
    let company_id = workspace.company.id;
    let submit = move |fields: Fields| async move {
        let hire = HireAgent { role: fields.option("Role")?, ..HireAgent::named(company_id, fields.get("Name")?) };
        hire_agent(hire).await.map(|_| Then::Refresh)
    };
    let form = workspace.may_write().then(|| {
        view! {
            <Disclosure label="Hire an agent">
                <Form verb="Hire" inline=true submit>
                    <Input label="Name" />
                    <Select label="Role" options={options_of::<AgentRole>()} value="general" />
                </Form>
            </Disclosure>
        }
    });
    let row = |agent: Agent| {
        let approval =
            approvals.iter().find(|approval| approval.hired_agent_id() == Some(agent.id) && workspace.may_write());
        let decide = approval.map(|&Approval { id, .. }| view! {
            <Button action=move || async move { approve(Decision { id, decision_note: None }).await.map(|_| Then::Refresh) }>"Approve"</Button>
            <Button action=move || async move { reject(Decision { id, decision_note: None }).await.map(|_| Then::Refresh) }>"Reject"</Button>
        });
        let name = agent.name.clone();
        view! {
            <li class="row">
                <Avatar name agent=true />
                <a class="link" href=format!("/agents/{}", agent.id)>{agent.name}</a>
                <span class="hint grow">{agent.role.label()}</span>
                {decide}
                <span class="badge">{agent.status.label()}</span>
            </li>
        }
    };
    let rows = if agents.is_empty() {
        empty("No agents yet.")
    } else {
        view! { <ul class="rows">{agents.into_iter().map(row).collect_view()}</ul> }.into_any()
    };
    view! { <Heading title="Agents" /> {form} {rows} }.into_any()
}
