//! The company's agents, as an org chart.

use foldback_api::get_org;
use foldback_model::agents::{GetOrg, OrgNode};
use foldback_model::overview::{DirectoryEntry, Workspace};
use foldback_model::{AgentId, ApiResult, Choice};
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::standing::status_badge;
use crate::components::{Avatar, Heading, empty, icon, keyed_rows};
use crate::directory::Directory;
use crate::page::{Address, page};

#[component]
pub fn AgentListPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<OrgNode>)> {
    let workspace = address.workspace().await?;
    let org = get_org(GetOrg {
        company_id: workspace.company.id,
    })
    .await?;
    Ok((workspace, org))
}

fn view(workspace: &Workspace, org: Vec<OrgNode>, _: Address) -> AnyView {
    let hire = workspace.may_write().then(|| workspace.path("agents/new"));
    let terminated = terminated(workspace, &org);
    let chart = if org.is_empty() {
        empty("No agents yet. Hire one, then give it a key.")
    } else {
        view! {
            <ul aria-label="Org chart" class="org">
                {keyed_rows(org, |node| node.id, branch)}
            </ul>
        }
        .into_any()
    };
    view! {
        <div class="grid max-w-3xl grid-cols-1 gap-5">
            <Heading title="Agents">
                {hire
                    .map(|href| {
                        view! {
                            <a class="button primary" href=href>
                                {icon(LuPlus)}
                                "Hire an agent"
                            </a>
                        }
                    })}
            </Heading>
            {chart}
            {terminated}
        </div>
    }
    .into_any()
}

fn branch(node: OrgNode) -> AnyView {
    let about = node.title.map_or(node.role.label().into(), |title| {
        format!("{title} · {}", node.role.label())
    });
    let reports = (!node.reports.is_empty())
        .then(|| view! { <ul>{keyed_rows(node.reports, |node| node.id, branch)}</ul> });
    let name = node.name.clone();
    view! {
        <li>
            <a class="row card" href=format!("/agents/{}", node.id)>
                <Avatar name agent=true />
                <span class="truncate font-medium">{node.name}</span>
                <span class="hint flex-1 truncate">{about}</span>
                {status_badge(node.status)}
            </a>
            {reports}
        </li>
    }
    .into_any()
}

fn charts(team: &[OrgNode], id: AgentId) -> bool {
    team.iter()
        .any(|node| node.id == id || charts(&node.reports, id))
}

/// They are off the chart, but their history can still be read.
fn terminated(workspace: &Workspace, org: &[OrgNode]) -> Option<AnyView> {
    let inactive = workspace.directory.iter().filter(|entry| !entry.active);
    let link = |entry: &DirectoryEntry| {
        let id = entry.subject.agent_id().filter(|id| !charts(org, *id))?;
        Some(view! {
            <a class="link" href=format!("/agents/{id}")>
                {entry.name.clone()}
            </a>
        })
    };
    let links: Vec<_> = inactive.filter_map(link).collect();
    (!links.is_empty()).then(|| {
        view! { <p class="flex flex-wrap gap-x-3 text-soft">"Terminated:" {links}</p> }.into_any()
    })
}
