//! Every run of the company. Those on work that the reader cannot open are locked.

use foldback_api::list_runs;
use foldback_model::ApiResult;
use foldback_model::overview::Workspace;
use foldback_model::runs::{ListRuns, Run, RunStatus};
use leptos::prelude::*;

use crate::components::{Filters, Heading, empty, page_offset, pager, paging_limit, run_rows};
use crate::directory::{Directory, options_of, or_none, parse_subject};
use crate::page::{Address, page};

#[component]
pub fn RunListPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<Run>)> {
    let workspace = address.workspace().await?;
    let runs = list_runs(ListRuns {
        company_id: workspace.company.id,
        agent_id: parse_subject(&address.text("agent")).and_then(|agent| agent.agent_id()),
        status: Vec::from_iter(address.option("status")?),
        min_count: None,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    });
    Ok((workspace, runs.await?))
}

fn view(workspace: &Workspace, mut runs: Vec<Run>, address: Address) -> AnyView {
    let pager = pager(&mut runs, &address, ["Newer", "Older"]);
    let filters = Filters {
        path: workspace.path("runs"),
        address: &address,
    };
    let agents = workspace.subject_options(None, |subject| subject.agent_id().is_some());
    let rows = if runs.is_empty() {
        empty("No runs. An agent with a command or a URL starts when it is assigned a task.")
    } else {
        run_rows(workspace, runs)
    };
    let export = format!("/api/companies/{}/training-export", workspace.company.id);
    view! {
        <Heading title="Runs">
            <a
                class="button"
                href=export
                rel="external"
                title="JSON Lines of the tasks that you can read, with their comments, decisions and runs"
            >
                "Export for training"
            </a>
        </Heading>
        <div role="search" class="filters">
            {filters.picker("agent", "Agent", or_none("Any agent", agents))}
            {filters.picker("status", "Status", or_none("Any status", options_of::<RunStatus>()))}
        </div>
        {rows}
        {pager}
    }
    .into_any()
}
