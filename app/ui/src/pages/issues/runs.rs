//! The latest runs on a task, and what the work under it has cost.

use foldback_model::{Issue, IssueCost, Run, Workspace};
use leptos::prelude::*;

use crate::components::{Section, money, run_rows, wake_button};
use crate::directory::Directory;

pub fn view(workspace: &Workspace, issue: &Issue, runs: Vec<Run>, cost: IssueCost) -> AnyView {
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
