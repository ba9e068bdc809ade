//! Runs in lists, and the button that starts one.

use foldback_api::wake_agent;
use foldback_model::runs::{MAX_RETRIES, Run, RunStatus, RunWait, WakeAgent, WakeReason, Woken};
use foldback_model::{
    AgentId, ApiResult, Choice, ErrorCode, IdempotencyKey, IssueId, JsonObject, RunId, Subject,
};
use icondata_lu::{
    LuBan, LuCheck, LuClock, LuLoaderCircle, LuLock, LuPlay, LuTimerOff, LuX, LuZapOff,
};
use leptos::either::Either;
use leptos::prelude::*;
use serde_json::json;

use super::{ActionButton, Ago, Icon, Person, Rows};
use crate::address::use_navigator;
use crate::data::{Save, use_command};
use crate::wording::{capitalised, counted, usage_cost_briefly};

#[component]
pub fn RunBadge(#[prop(into)] status: Signal<RunStatus>) -> impl IntoView {
    move || {
        let status = status.get();
        let (glyph, tone) = match status {
            RunStatus::Queued => (LuClock, ""),
            RunStatus::Running => (LuLoaderCircle, "accent *:animate-spin"),
            RunStatus::Succeeded => (LuCheck, "good"),
            RunStatus::Interrupted => (LuZapOff, "bad"),
            RunStatus::Failed => (LuX, "bad"),
            RunStatus::Cancelled => (LuBan, ""),
            RunStatus::TimedOut => (LuTimerOff, "bad"),
        };
        view! {
            <span class=format!("badge {tone}") data-run-status=status.as_str()>
                <Icon glyph />
                {status.label()}
            </span>
        }
    }
}

pub fn duration(milliseconds: i64) -> String {
    match milliseconds / 1000 {
        seconds @ ..10 => format!("{seconds}.{} s", milliseconds / 100 % 10),
        seconds @ 10..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// "750 tokens", "12.5k tokens", "4.6M tokens".
pub fn tokens(count: i64) -> String {
    let (tenths, unit) = match count {
        ..1_000 => return counted(count, "token", "tokens"),
        1_000..1_000_000 => (count / 100, "k"),
        _ => (count / 100_000, "M"),
    };
    format!("{}.{}{unit} tokens", tenths / 10, tenths % 10)
}

/// Why a run was queued, in words.
pub fn wake_label(reason: &str) -> String {
    let label = match WakeReason::from_text(reason) {
        WakeReason::OnDemand => "Started by hand",
        WakeReason::AgentTest => "Test",
        WakeReason::HeartbeatTimer => "On its timer",
        WakeReason::IssueAssigned => "Task assigned",
        WakeReason::IssueBlockersResolved => "Task no longer blocked",
        WakeReason::IssueChildrenCompleted => "Subtasks finished",
        WakeReason::IssueFollowUp => "Follow-up after a silent run",
        WakeReason::IssueResumed => "Task resumed",
        WakeReason::IssueCommented => "New comment",
        WakeReason::IssueCommentMentioned => "Mentioned in a comment",
        WakeReason::IssueReopenedViaComment => "Task reopened by a comment",
        WakeReason::InteractionResolved => "Question answered",
        WakeReason::ApprovalPending => "Request resubmitted",
        WakeReason::ApprovalApproved => "Request approved",
        WakeReason::ApprovalRejected => "Request rejected",
        WakeReason::ApprovalRevisionRequested => "Revision requested",
        WakeReason::ApprovalCancelled => "Request cancelled",
        WakeReason::Other(text) => return capitalised(&text.replace('_', " ")),
    };
    label.into()
}

/// None for a first try.
pub fn retry_label(attempt: i32) -> Option<String> {
    (attempt > 0).then(|| format!("Retry {attempt} of {MAX_RETRIES}"))
}

/// Why it failed, what it waits for, or else why it was queued.
pub fn run_remark(run: &Run) -> String {
    let Some(content) = &run.content else {
        return "Private run".into();
    };
    let remark = match (&content.error, content.waiting_for) {
        (Some(error), _) => error.clone(),
        (None, None | Some(RunWait::Retry)) => wake_label(&content.wake_reason),
        (None, Some(wait)) => wait.label().into(),
    };
    match retry_label(content.attempt) {
        Some(retry) => format!("{retry} · {remark}"),
        None => remark,
    }
}

#[component]
pub fn RunRows(
    #[prop(into)] runs: Signal<Vec<Run>>,
    /// In place of the frame around the rows.
    #[prop(default = "rows")]
    class: &'static str,
    /// Leaves out the agent's name.
    #[prop(optional)]
    of_one_agent: bool,
) -> impl IntoView {
    let row = move |run: Signal<Run>| view! { <RunRow run of_one_agent /> };
    view! {
        <ul class=format!("@container {class}")>
            <Rows each=runs key=|run: &Run| run.id children=row />
        </ul>
    }
}

/// A run that the reader cannot open is a row with a lock, and no link.
#[component]
fn RunRow(run: Signal<Run>, of_one_agent: bool) -> impl IntoView {
    let Run {
        id,
        agent_id,
        created_at,
        ..
    } = run.get_untracked();
    let is_locked = move || run.read().redacted;
    let about = move || {
        let run = run.read();
        let remark = run_remark(&run);
        let Some(content) = &run.content else {
            return Either::Left(view! {
                <Icon glyph=LuLock class="size-3.5 text-private" />
                <span class="text-private">{remark}</span>
            });
        };
        let task = content.issue_identifier.clone();
        let task = task
            .map(|identifier| view! { <span class="shrink-0 text-ink">{identifier} " "</span> });
        Either::Right(view! {
            {task}
            <span class="min-w-0 wrap-anywhere @xl:truncate">{remark}</span>
        })
    };
    let agent = (!of_one_agent).then(|| {
        view! {
            <span class="flex w-32 min-w-0 font-medium @max-xl:flex-1 @xl:shrink-0">
                <Person subject=Subject::Agent(agent_id) />
            </span>
        }
    });
    let took = move || run.read().duration_ms.map(duration);
    let cost = move || usage_cost_briefly(&run.read().usage_json);
    view! {
        <li>
            <a
                class="row gap-y-1 not-[[href]]:hover:bg-transparent @max-xl:flex-wrap @max-xl:py-2.5"
                href=move || (!is_locked()).then(|| format!("/runs/{id}"))
            >
                <span class="flex w-26 shrink-0">
                    <RunBadge status=Signal::derive(move || run.read().status) />
                </span>
                {agent}
                <span class="flex min-w-0 grow items-center gap-2 text-soft @max-xl:order-last @max-xl:w-full @max-xl:items-baseline">
                    {about}
                </span>
                <span class="hint shrink-0 @max-xl:hidden">{took}</span>
                <span class="hint min-w-20 shrink-0 text-right tabular-nums @max-xl:hidden">
                    {cost}
                </span>
                <span class="hint ml-auto shrink-0 text-right @xl:w-20">
                    <Ago time=created_at />
                </span>
            </a>
        </li>
    }
}

/// Starts a run that acts for you, and goes to its page.
pub fn use_start_run(agent_id: AgentId, issue_id: Option<IssueId>) -> Save {
    let navigator = use_navigator();
    // The run's page may take a while to load, and another press meanwhile means the same run.
    let started = StoredValue::new(None::<RunId>);
    use_command(move |key| {
        let earlier = started.get_value();
        async move {
            let id = match earlier {
                Some(id) => id,
                None => start_run(agent_id, issue_id, key).await?,
            };
            if !started.is_disposed() {
                started.set_value(Some(id));
                navigator.go(&format!("/runs/{id}"));
            }
            Ok(())
        }
    })
}

async fn start_run(
    agent_id: AgentId,
    issue_id: Option<IssueId>,
    idempotency_key: Option<IdempotencyKey>,
) -> ApiResult<RunId> {
    let wake = WakeAgent {
        id: agent_id.into(),
        company_id: None,
        source: None,
        trigger_detail: None,
        reason: None,
        payload: issue_id.map(|id| JsonObject::from_iter([("issueId".to_owned(), json!(id))])),
        idempotency_key,
    };
    match wake_agent(wake).await? {
        Woken::Queued(run) => Ok(run.id),
        Woken::Skipped { .. } => {
            Err(ErrorCode::Unsupported.because("This agent is set to run only on its timer"))
        }
    }
}

#[component]
pub fn RunButton(
    agent_id: AgentId,
    #[prop(optional_no_strip)] issue_id: Option<IssueId>,
    #[prop(default = "Run now")] label: &'static str,
    #[prop(optional)] class: &'static str,
) -> impl IntoView {
    let action = use_start_run(agent_id, issue_id);
    view! {
        <ActionButton action class>
            <Icon glyph=LuPlay class="size-3.5" />
            {label}
        </ActionButton>
    }
}
