//! One run of the agent: why it waits, its work as it goes, and then its answer or its failure.

use chrono::TimeDelta;
use foldback_api::wake_agent;
use foldback_model::agents::AdapterType;
use foldback_model::runs::{Run, RunStatus, RunWait, WakeAgent};
use foldback_model::{AgentId, Choice, IssueId, JsonObject, Subject};
use icondata_lu::{LuChevronRight, LuClock, LuLoaderCircle, LuRotateCw};
use leptos::prelude::*;
use serde_json::json;

use super::conversation::OpenConversation;
use super::messages::Byline;
use super::progress::{EngineProgress, OutputProgress};
use super::turns::Answer;
use crate::components::runs::duration;
use crate::components::{ActionButton, Ago, Button, Icon};
use crate::data::{part, use_command};

#[component]
pub(super) fn AnswerTurn(answer: Signal<Answer>, open: OpenConversation) -> impl IntoView {
    let first = answer.get_untracked().run;
    let id = first.id;
    let agent_id = first.agent_id;
    let is_engine = first.adapter_type == AdapterType::Acp.as_str();
    let run = part(answer, |answer| answer.run.clone());
    let posted = part(answer, |answer| answer.texts.clone());
    let is_live = part(run, |run| run.status.is_live());
    let has_work = part(run, |run| run.started_at.is_some() && !run.redacted);

    // The work folds away once its answer is there. Without one, the last run's work is all that there is to read.
    let chosen = RwSignal::new(None::<bool>);
    let by_default = part(answer, move |answer| {
        let is_live = answer.run.status.is_live();
        let is_unanswered = answer.texts.is_empty() && (is_live || answer.is_last);
        is_unanswered || (is_live && is_engine)
    });
    let is_unfolded = Memo::new(move |_| chosen.get().unwrap_or(by_default.get()));
    let work = move || {
        if is_engine {
            view! { <EngineProgress id is_live posted /> }.into_any()
        } else {
            view! { <OutputProgress id posted /> }.into_any()
        }
    };
    let took = move || {
        format!(
            "Worked for {}",
            duration(run.read().duration_ms.unwrap_or(0))
        )
    };
    let text = |html: String| view! { <div class="prose" inner_html=html /> };
    let may_try_again = part(answer, |answer| {
        let run = &answer.run;
        let has_answered = run.status == RunStatus::Succeeded && !answer.texts.is_empty();
        answer.is_last && !run.status.is_live() && !run.redacted && !has_answered
    });
    view! {
        <div class="grid grid-cols-1 gap-2" data-answer=move || run.read().status.as_str()>
            <div class="flex min-h-7 flex-wrap items-center gap-x-1">
                <Byline author=Subject::Agent(agent_id) time=first.created_at />
                <span class="grow" />
                <Show when=move || has_work.get() && !is_live.get()>
                    <Button
                        class="quiet small"
                        attr:aria-expanded=move || is_unfolded.get().to_string()
                        on:click=move |_| chosen.set(Some(!is_unfolded.get_untracked()))
                    >
                        {took}
                        <Icon glyph=LuChevronRight class="size-3.5 in-aria-expanded:rotate-90" />
                    </Button>
                </Show>
                <Show when=move || !run.read().redacted>
                    <a class="button quiet small -mr-2" href=format!("/runs/{id}")>
                        "Open run"
                    </a>
                </Show>
            </div>
            <Show when=move || has_work.get() && is_unfolded.get()>{work()}</Show>
            {move || posted.get().into_iter().map(text).collect_view()}
            <div aria-live="polite" class="empty:hidden">
                {move || state(&answer.read())}
            </div>
            <Show when=move || may_try_again.get() && open.may_send.get()>
                <TryAgain agent_id open />
            </Show>
        </div>
    }
}

/// None for a run that has answered.
fn state(answer: &Answer) -> Option<AnyView> {
    let run = &answer.run;
    let error = run
        .content
        .as_ref()
        .and_then(|content| content.error.clone());
    let (class, words) = match run.status {
        RunStatus::Queued => return Some(wait(run)),
        RunStatus::Running => return Some(at_work("Working")),
        RunStatus::Succeeded if !answer.texts.is_empty() => return None,
        RunStatus::Succeeded => ("text-soft", "It ended without an answer.".to_owned()),
        RunStatus::Cancelled => ("text-soft", error.unwrap_or("Stopped".into())),
        status => {
            // A failure that another run follows needs no alarm.
            let class = if answer.is_last {
                "notice bad"
            } else {
                "text-soft"
            };
            (class, error.unwrap_or(status.label().into()))
        }
    };
    Some(
        view! { <p class=format!("{class} whitespace-pre-wrap wrap-anywhere")>{words}</p> }
            .into_any(),
    )
}

fn at_work(words: &'static str) -> AnyView {
    view! {
        <p class="step-line">
            <Icon glyph=LuLoaderCircle class="animate-spin" />
            {words}
        </p>
    }
    .into_any()
}

fn wait(run: &Run) -> AnyView {
    let content = run.content.as_ref();
    let wait = match content.and_then(|content| content.waiting_for) {
        // Every run waits for a server for a moment.
        None | Some(RunWait::Server) => return at_work("Waiting to start"),
        Some(wait) => wait,
    };
    let mut next_try = None;
    if matches!(wait, RunWait::Retry | RunWait::RateLimit) {
        next_try = content.and_then(|content| content.not_before);
    }
    // A short wait needs no time.
    let next_try = next_try.filter(|time| *time - run.created_at > TimeDelta::minutes(2));
    let next_try = next_try.map(|time| {
        view! {
            " Next try: "
            <Ago time />
            "."
        }
    });
    let is_up_to_agent = matches!(
        wait,
        RunWait::AgentBudget | RunWait::AgentPaused | RunWait::AgentChanged
    );
    let href = format!("/agents/{}", run.agent_id);
    let link = is_up_to_agent.then(|| {
        view! {
            " "
            <a class="link" href=href>
                "Open the agent"
            </a>
        }
    });
    view! {
        <p class="notice plain flex items-start gap-2">
            <Icon glyph=LuClock class="mt-0.75 size-3.5" />
            <span>{format!("{}.", wait.label())} {next_try} {link}</span>
        </p>
    }
    .into_any()
}

#[component]
fn TryAgain(agent_id: AgentId, open: OpenConversation) -> impl IntoView {
    let action = use_command(move |idempotency_key| async move {
        let wake = WakeAgent {
            id: agent_id.into(),
            company_id: None,
            source: None,
            trigger_detail: None,
            reason: None,
            payload: Some(naming(open.id)),
            idempotency_key,
        };
        wake_agent(wake).await?;
        open.query.refresh().await;
        Ok(())
    });
    view! {
        <ActionButton action class="small justify-self-start">
            <Icon glyph=LuRotateCw class="size-3.5" />
            "Try again"
        </ActionButton>
    }
}

fn naming(task_id: IssueId) -> JsonObject {
    JsonObject::from_iter([("issueId".to_owned(), json!(task_id))])
}
