//! The latest runs on a task, and what the work under it has cost.

use foldback_api::{get_issue_costs, list_issue_runs};
use foldback_model::{ApiResult, Issue, IssueCost, ListOnIssue, Run, Workspace};
use leptos::prelude::*;

use crate::components::{Section, money, run_rows, wake_button};
use crate::directory::Directory;

pub type Runs = (Vec<Run>, IssueCost);

pub async fn load(issue: &Issue) -> ApiResult<Runs> {
    futures::try_join!(list_issue_runs(ListOnIssue::first(10, issue.id)), get_issue_costs(issue.id.into()))
}

pub fn view(workspace: &Workspace, issue: &Issue, (runs, cost): Runs) -> AnyView {
    let wake = issue
        .assignee_agent_id
        .filter(|_| workspace.may_write())
        .map(|agent_id| wake_button("Run now", agent_id, Some(issue.id)));
    let total = (cost.usage.cost_cents > 0)
        .then(|| view! { <p class="hint">{format!("{} with its subtasks", money(cost.usage.cost_cents))}</p> });
    if runs.is_empty() && wake.is_none() && total.is_none() {
        return ().into_any();
    }
    let rows = (!runs.is_empty()).then(|| run_rows(workspace, runs));
    view! { <Section title="Runs">{rows} {total} {wake}</Section> }.into_any()
}
