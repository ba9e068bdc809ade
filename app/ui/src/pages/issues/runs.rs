//! The latest runs on a task, and what the work under it has cost.

use foldback_api::get_issue_costs;
use foldback_model::costs::IssueCost;
use foldback_model::issues::Issue;
use foldback_model::overview::Workspace;
use foldback_model::runs::Run;
use foldback_model::{ApiResult, IssueId};
use leptos::prelude::*;

use crate::components::{Section, money, query_link, run_rows, wake_button};
use crate::directory::Directory;
use crate::page::Address;

/// A large tree's cost is added up only while `?cost=` asks for it.
pub async fn load_cost(id: IssueId, address: &Address) -> ApiResult<Option<IssueCost>> {
    if address.text("cost").is_empty() {
        return Ok(None);
    }
    get_issue_costs(id.into()).await.map(Some)
}

pub fn view(
    workspace: &Workspace,
    issue: &Issue,
    runs: Vec<Run>,
    cost: Option<IssueCost>,
    address: &Address,
) -> AnyView {
    let wake = issue
        .assignee_agent_id
        .filter(|_| workspace.may_write())
        .map(|agent_id| wake_button("Run now", agent_id, Some(issue.id)));
    let was_asked = !address.text("cost").is_empty();
    let total = match cost.map(|cost| cost.usage.cost_cents) {
        None => Some(query_link("Add up the cost", address.with("cost", "all"))),
        Some(0) if !was_asked => None,
        Some(cents) => {
            let text = format!("{} with its subtasks", money(cents));
            Some(view! { <p class="hint">{text}</p> }.into_any())
        }
    };
    if runs.is_empty() && wake.is_none() && total.is_none() {
        return ().into_any();
    }
    let rows = (!runs.is_empty()).then(|| run_rows(workspace, runs));
    view! { <Section title="Runs">{rows} {total} {wake}</Section> }.into_any()
}
