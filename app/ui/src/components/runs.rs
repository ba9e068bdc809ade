//! Runs in lists, and the button that starts one.

use foldback_api::wake_agent;
use foldback_model::overview::Workspace;
use foldback_model::runs::{Run, RunStatus, WakeAgent, Woken};
use foldback_model::{AgentId, Choice, ErrorCode, IssueId, Subject};
use icondata_lu::{LuLock, LuPlay};
use leptos::prelude::*;
use serde_json::json;

use super::{Button, ago, icon, keyed_rows, money, person};
use crate::screen::Then;

pub fn run_badge(status: RunStatus) -> AnyView {
    let colours = match status {
        RunStatus::Running => "bg-accent-wash text-accent",
        RunStatus::Succeeded => "bg-good-wash text-good",
        RunStatus::Failed | RunStatus::TimedOut | RunStatus::Interrupted => "bg-bad-wash text-bad",
        RunStatus::Queued | RunStatus::Cancelled => "",
    };
    view! { <span class=format!("badge w-22 justify-center {colours}")>{status.label()}</span> }
        .into_any()
}

pub fn duration(milliseconds: i64) -> String {
    match milliseconds / 1000 {
        ..60 => format!("{}.{} s", milliseconds / 1000, milliseconds / 100 % 10),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }
}

/// `issue_assigned` reads "Task assigned".
pub fn wake_label(reason: &str) -> String {
    let mut label = reason
        .strip_prefix("issue_")
        .map_or(reason.into(), |rest| format!("task {rest}"))
        .replace('_', " ");
    label.get_mut(..1).map(str::make_ascii_uppercase);
    label
}

pub fn run_rows(workspace: &Workspace, runs: Vec<Run>) -> AnyView {
    let row = |run: Run| {
        let about = match &run.content {
            Some(content) => {
                let remark = match (&content.error, content.waiting_for) {
                    (Some(error), _) => error.clone(),
                    (None, Some(wait)) => wait.label().into(),
                    (None, None) => wake_label(&content.wake_reason),
                };
                let parts = [content.issue_identifier.clone(), Some(remark)];
                view! {
                    <span class="truncate text-soft">
                        {Vec::from_iter(parts.into_iter().flatten()).join(" · ")}
                    </span>
                }
                .into_any()
            }
            None => view! {
                <span class="flex items-center gap-1.5 truncate text-private">
                    {icon(LuLock)} "Private run"
                </span>
            }
            .into_any(),
        };
        let figures = [
            run.duration_ms.map(duration),
            Some(run.usage_json.cost_cents)
                .filter(|cents| *cents > 0)
                .map(money),
        ];
        let cells = view! {
            {run_badge(run.status)}
            <span class="w-32 shrink-0 font-medium @max-lg:w-24">
                {person(workspace, &Subject::Agent(run.agent_id))}
            </span>
            {about}
            <span class="hint ml-auto shrink-0 tabular-nums @max-lg:hidden">
                {Vec::from_iter(figures.into_iter().flatten()).join(" · ")}
            </span>
            <span class="hint w-18 shrink-0 text-right @max-lg:hidden">{ago(run.created_at)}</span>
        };
        if run.redacted {
            view! { <li class="row">{cells}</li> }.into_any()
        } else {
            view! {
                <li>
                    <a class="row" href=format!("/runs/{}", run.id)>
                        {cells}
                    </a>
                </li>
            }
            .into_any()
        }
    };
    view! { <ul class="rows @container">{keyed_rows(runs, |run| run.id, row)}</ul> }.into_any()
}

/// Starts a run that acts for whoever presses it, and goes to its page.
pub fn wake_button(label: &'static str, agent_id: AgentId, issue_id: Option<IssueId>) -> AnyView {
    let action = move || async move {
        let payload = issue_id.and_then(|id| json!({ "issueId": id }).as_object().cloned());
        let wake = WakeAgent {
            id: agent_id.into(),
            company_id: None,
            source: None,
            trigger_detail: None,
            reason: None,
            payload,
            idempotency_key: None,
        };
        match wake_agent(wake).await? {
            Woken::Queued(run) => Ok(Then::Go(format!("/runs/{}", run.id))),
            Woken::Skipped { .. } => {
                Err(ErrorCode::Unsupported.because("This agent is set to wake only by its timer"))
            }
        }
    };
    view! {
        <Button class="justify-self-start" action>
            {icon(LuPlay)}
            {label}
        </Button>
    }
    .into_any()
}
