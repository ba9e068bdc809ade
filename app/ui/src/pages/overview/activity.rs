//! The activity feed.

use foldback_api::list_activity;
use foldback_model::ApiResult;
use foldback_model::overview::{Activity, ListActivity, Workspace};
use leptos::prelude::*;

use crate::components::{Filters, Heading, activity_rows, page_offset, pager, paging_limit};
use crate::directory::{Directory, or_none, parse_subject};
use crate::page::{Address, page};

#[component]
pub fn ActivityPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<Activity>)> {
    let workspace = address.workspace().await?;
    let feed = list_activity(ListActivity {
        company_id: workspace.company.id,
        agent_id: parse_subject(&address.text("agent")).and_then(|agent| agent.agent_id()),
        entity_type: address.option("type")?,
        entity_id: address.option("task")?,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    });
    Ok((workspace, feed.await?))
}

fn view(workspace: &Workspace, mut feed: Vec<Activity>, address: Address) -> AnyView {
    let pager = pager(&mut feed, &address, ["Newer", "Older"]);
    let filters = Filters {
        path: workspace.path("activity"),
        address: &address,
    };
    let kinds = [
        ("issue", "Tasks"),
        ("project", "Projects"),
        ("approval", "Approvals"),
        ("agent", "Agents"),
        ("member", "Members"),
    ];
    let kinds = kinds
        .map(|(value, label)| (value.into(), label.into()))
        .into();
    let agents = workspace.subject_options(None, |subject| subject.agent_id().is_some());
    view! {
        <Heading title="Activity" />
        <div role="search" class="filters">
            {filters.text("task", "Task", "Find a task")}
            {filters.picker("type", "Kind", or_none("Everything", kinds))}
            {filters.picker("agent", "Agent", or_none("By anyone", agents))}
        </div>
        {activity_rows(workspace, &feed)}
        {pager}
    }
    .into_any()
}
