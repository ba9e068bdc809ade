//! What a run of an engine shows in place of a log: its answer, what it used, its plan and its steps.

use foldback_api::list_interactions;
use foldback_model::agents::Engine;
use foldback_model::issues::{Interaction, InteractionStatus, ListOnIssue};
use foldback_model::runs::{PlanEntry, Reach, Run, StepStatus};
use foldback_model::{Action, AgentId, Choice, IssueId, Time};
use icondata_lu::{LuCircle, LuCircleCheck, LuCircleDot, LuCircleX};
use leptos::prelude::*;

use super::feed::Feed;
use super::steps::Steps;
use crate::components::runs::tokens;
use crate::components::{Icon, Rows, Section};
use crate::data::{Loaded, part, use_query};
use crate::pages::issues::parts::QuestionCard;
use crate::wording::spending;

const NEWEST_QUESTIONS: i32 = 50;

#[component]
pub(super) fn EngineRun(run: Signal<Run>, feed: Feed) -> impl IntoView {
    let is_live = part(run, |run| run.status.is_live());
    let asker = part(run, |run| {
        let issue_id = run.content.as_ref()?.issue_id?;
        let since = run.started_at?;
        run.status
            .is_live()
            .then_some((issue_id, run.agent_id, since))
    });
    let questions = move || {
        let (issue_id, agent_id, since) = asker.get()?;
        Some(view! { <WaitingQuestions issue_id agent_id since /> })
    };
    let answer = move || {
        let html = feed.answer_html.get()?;
        Some(view! {
            <Section title="Answer">
                <div class="prose" inner_html=html />
            </Section>
        })
    };
    view! {
        {questions}
        {answer}
        {move || usage(&run.read())}
        <RefusedHosts run feed />
        <Show when=move || !feed.plan.read().is_empty()>
            <Section title="Plan">
                <ol class="grid grid-cols-1 gap-1.5">
                    {move || feed.plan.get().into_iter().map(plan_entry).collect_view()}
                </ol>
            </Section>
        </Show>
        <Steps feed is_live />
    }
}

/// None until the run starts, which is when these are settled.
fn usage(run: &Run) -> Option<AnyView> {
    let content = run.content.as_ref()?;
    run.started_at?;
    let usage = &run.usage_json;
    let mut facts = Vec::new();
    if let Some(name) = &content.engine {
        let known = name.parse::<Engine>().ok();
        facts.push((
            "Engine",
            known
                .map_or(name.as_str(), |engine| engine.label())
                .to_owned(),
        ));
    }
    facts.extend(content.model.clone().map(|model| ("Model", model)));
    let read = usage.input_tokens + usage.cached_input_tokens;
    if read + usage.output_tokens > 0 {
        let mut input = tokens(read);
        if usage.cached_input_tokens > 0 {
            let share = usage.cached_input_tokens as f64 / read as f64;
            input += &format!(", {}% cached", (share * 100.0) as i64);
        }
        facts.push(("Input", input));
        facts.push(("Output", tokens(usage.output_tokens)));
    }
    facts.push(("Cost", spending(usage.cost_cents, usage.has_unmetered)));
    facts.push(("Reach", content.reach.label().to_owned()));

    let fact = |(name, value): (&'static str, String)| {
        view! {
            <div class="min-w-0">
                <dt class="hint">{name}</dt>
                <dd class="font-medium wrap-anywhere">{value}</dd>
            </div>
        }
    };
    let facts = facts.into_iter().map(fact).collect_view();
    let strip =
        view! { <dl class="card flex flex-wrap gap-x-7 gap-y-2.5 bg-shade px-4 py-3">{facts}</dl> };
    Some(strip.into_any())
}

fn plan_entry(entry: PlanEntry) -> impl IntoView {
    let (glyph, class) = match entry.status {
        StepStatus::Pending => (LuCircle, "mt-0.5 text-soft"),
        StepStatus::InProgress => (LuCircleDot, "mt-0.5 text-accent"),
        StepStatus::Completed => (LuCircleCheck, "mt-0.5 text-good"),
        StepStatus::Failed => (LuCircleX, "mt-0.5 text-bad"),
    };
    view! {
        <li class="relative flex gap-2">
            <Icon glyph class />
            <span class="sr-only">{format!("{}: ", entry.status.label())}</span>
            <span class="min-w-0 wrap-anywhere">{entry.text}</span>
        </li>
    }
}

#[component]
fn RefusedHosts(run: Signal<Run>, feed: Feed) -> impl IntoView {
    let hosts = Memo::new(move |_| feed.refused_hosts());
    let reach = part(run, |run| run.content.as_ref().map(|content| content.reach));
    let why = move || match reach.get() {
        Some(Reach::PrivateWork) => {
            "A run on a private task reaches only Foldback, its model connection, and hosts that the operator has allowed."
        }
        _ => {
            "A contained run reaches public hosts, and only those private addresses that the operator has allowed."
        }
    };
    let host = |host: String| view! { <li class="rounded bg-hover px-1.5 py-0.5 font-mono text-xs wrap-anywhere">{host}</li> };
    view! {
        <Show when=move || !hosts.read().is_empty()>
            <Section title="Refused hosts">
                <ul class="flex flex-wrap gap-1.5">
                    {move || hosts.get().into_iter().map(host).collect_view()}
                </ul>
                <p class="hint">{why}</p>
            </Section>
        </Show>
    }
}

/// What the agent has asked on the task since this run began, such as whether it may use a tool.
#[component]
fn WaitingQuestions(issue_id: IssueId, agent_id: AgentId, since: Time) -> impl IntoView {
    let load = move |_, ()| async move {
        let mut asked = list_interactions(ListOnIssue::first(NEWEST_QUESTIONS, issue_id)).await?;
        asked.retain(|question| {
            let is_own =
                question.created_by_agent_id == Some(agent_id) && question.created_at >= since;
            is_own && question.status == InteractionStatus::Pending
        });
        asked.reverse();
        Ok(asked)
    };
    let query = use_query(|| (), load).refresh_on(move |change, _: &Vec<Interaction>| {
        let is_about_a_question = matches!(
            change.action(),
            Some(Action::InteractionCreated | Action::InteractionResolved)
        );
        is_about_a_question && change.task_id() == Some(issue_id)
    });
    let on_change = Callback::new(move |()| query.refresh_soon());
    let children = move |asked: Signal<Vec<Interaction>>| {
        view! {
            <Show when=move || !asked.read().is_empty()>
                <Section title="Waiting for an answer">
                    <ol class="grid grid-cols-1 gap-2.5">
                        <Rows each=asked key=|question| question.id let:loaded>
                            <QuestionCard loaded on_change />
                        </Rows>
                    </ol>
                </Section>
            </Show>
        }
    };
    view! { <Loaded query fallback=|| () children /> }
}
