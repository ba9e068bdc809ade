//! What needs you, who is working, what finished and what stalled, and how all your readable tasks stand.

use foldback_model::issues::{IssueEdge, IssueStatus};
use foldback_model::overview::{AttentionItem, DAYS_UNTIL_STALLED, DatedTask, Overview, Progress};
use foldback_model::runs::Run;
use foldback_model::{Choice, Subject};
use icondata_lu::{LuCircleCheck, LuHourglass, LuInbox, LuZap};
use leptos::prelude::*;

use super::panel::{Panel, TaskLine};
use crate::components::charts::ProgressBar;
use crate::components::{Ago, Avatar, Name, PrivateBadge, Rows, Section, StatusIcon};
use crate::data::part;
use crate::pages::inbox::WaitingLink;
use crate::store::use_store;

#[component]
pub(super) fn Work(overview: Signal<Overview>) -> impl IntoView {
    view! {
        <div class="grid grid-cols-1 gap-4 lg:grid-cols-2">
            <NeedsYou overview />
            <WorkingNow overview />
            <Finished overview />
            <Stalled overview />
        </div>
        <TaskCounts progress=part(overview, |overview| overview.progress.clone()) />
    }
}

#[component]
fn NeedsYou(overview: Signal<Overview>) -> impl IntoView {
    let items = part(overview, |overview| overview.attention.items.clone());
    let row = |item: Signal<AttentionItem>| {
        view! {
            <li>
                <WaitingLink item class="gap-2.5" />
            </li>
        }
    };
    view! {
        <Panel
            title="Needs you"
            glyph=LuInbox
            count=part(overview, |overview| format!("{} waiting", overview.attention.total_count))
            href=use_store().path("inbox")
            is_empty=part(items, Vec::is_empty)
            when_empty="Nothing needs you."
        >
            <Rows each=items key=|item| item.id.clone() children=row />
        </Panel>
    }
}

#[component]
fn WorkingNow(overview: Signal<Overview>) -> impl IntoView {
    let runs = part(overview, |overview| {
        let with_task = |run: &Run| (run.clone(), task_of(run, &overview.tasks_of_runs));
        Vec::from_iter(overview.runs.iter().map(with_task))
    });
    let tasks = part(overview, |overview| {
        let mut tasks = overview.under_way.clone();
        tasks.retain(|task| {
            overview
                .tasks_of_runs
                .iter()
                .all(|shown| shown.id != task.issue.id)
        });
        tasks
    });
    let row =
        |run: Signal<(Run, Option<IssueEdge>)>| view! { <li>{move || run_line(run.get())}</li> };
    view! {
        <Panel
            title="Working now"
            glyph=LuZap
            count=part(
                overview,
                |overview| {
                    format!("{} in progress", overview.progress.count(IssueStatus::InProgress))
                },
            )
            href=use_store().path("issues?status=in_progress")
            is_empty=Signal::derive(move || runs.read().is_empty() && tasks.read().is_empty())
            when_empty="Nobody is working on anything just now."
        >
            <Rows each=runs key=|(run, _)| run.id children=row />
            <TaskLines tasks />
        </Panel>
    }
}

fn task_of(run: &Run, tasks: &[IssueEdge]) -> Option<IssueEdge> {
    let id = run.content.as_ref()?.issue_id?;
    tasks.iter().find(|task| task.id == id).cloned()
}

/// A run that the reader cannot read has no page to link to.
fn run_line((run, task): (Run, Option<IssueEdge>)) -> AnyView {
    let agent = Subject::Agent(run.agent_id);
    let pictured = agent.clone();
    let is_private = run.redacted
        || task
            .as_ref()
            .is_some_and(|task| task.visibility.is_private());
    let doing = match task {
        Some(task) => format!("is on {} {}", task.identifier, task.title),
        None if run.redacted => "is on work that you cannot read".into(),
        None => "is running".into(),
    };
    let content = view! {
        <Avatar subject=pictured />
        <span class="min-w-0 text-soft wrap-anywhere md:truncate">
            <span class="font-medium text-ink">
                <Name subject=agent />
            </span>
            {format!(" {doing}")}
        </span>
        {is_private.then(|| view! { <PrivateBadge compact=true /> })}
        <span class="hint ml-auto shrink-0 max-sm:hidden">
            <Ago time=run.started_at.unwrap_or(run.created_at) />
        </span>
    };
    if run.redacted {
        view! { <div class="row min-h-9 gap-2.5">{content}</div> }.into_any()
    } else {
        view! {
            <a class="row min-h-9 gap-2.5" href=format!("/runs/{}", run.id)>
                {content}
            </a>
        }
        .into_any()
    }
}

#[component]
fn Finished(overview: Signal<Overview>) -> impl IntoView {
    let list = use_store().path("issues?status=done");
    let tasks = part(overview, |overview| overview.finished.clone());
    view! {
        <Panel
            title="Finished"
            glyph=LuCircleCheck
            note="Last 7 days"
            count=part(overview, |overview| format!("{} done", overview.done_this_week))
            href=part(overview, move |overview| format!("{list}&since={}", overview.week_start))
            is_empty=part(tasks, Vec::is_empty)
            when_empty="Nothing was finished in the last 7 days."
        >
            <TaskLines tasks />
        </Panel>
    }
}

#[component]
fn Stalled(overview: Signal<Overview>) -> impl IntoView {
    let tasks = part(overview, |overview| overview.stalled.clone());
    view! {
        <Panel
            title="Stalled"
            glyph=LuHourglass
            note=format!("Blocked, or quiet for {DAYS_UNTIL_STALLED} days")
            count=part(
                overview,
                |overview| format!("{} blocked", overview.progress.count(IssueStatus::Blocked)),
            )
            href=use_store().path("issues?status=blocked")
            is_empty=part(tasks, Vec::is_empty)
            when_empty="No task is blocked or has gone quiet."
        >
            <TaskLines tasks />
        </Panel>
    }
}

#[component]
fn TaskLines(tasks: Signal<Vec<DatedTask>>) -> impl IntoView {
    let row = |dated: Signal<DatedTask>| {
        view! {
            <TaskLine
                task=part(dated, |dated| dated.issue.clone())
                at=part(dated, |dated| dated.at)
            />
        }
    };
    view! { <Rows each=tasks key=|dated| dated.issue.id children=row /> }
}

#[component]
fn TaskCounts(progress: Signal<Progress>) -> impl IntoView {
    let store = use_store();
    let tile = move |status: IssueStatus| {
        view! {
            <li>
                <a
                    class="grid gap-1 rounded-md p-2.5 hover:bg-shade"
                    href=store.path(&format!("issues?status={status}"))
                >
                    <span class="flex items-center gap-2 whitespace-nowrap text-soft">
                        <span aria-hidden="true">
                            <StatusIcon status />
                        </span>
                        {status.label()}
                    </span>
                    <span class="text-xl font-semibold tracking-tight tabular-nums">
                        {move || progress.read().count(status)}
                    </span>
                </a>
            </li>
        }
    };
    let statuses = IssueStatus::ALL.iter().copied();
    let tiles = statuses
        .filter(|status| *status != IssueStatus::Cancelled)
        .map(tile)
        .collect_view();
    let actions = move || {
        view! {
            <a class="button quiet small tabular-nums" href=store.path("issues")>
                {move || format!("{} unfinished", progress.read().unfinished())}
            </a>
        }
    };
    view! {
        <Section title="Tasks you can read" actions>
            <div class="card">
                <ul class="grid grid-cols-2 p-1.5 sm:grid-cols-3 lg:grid-cols-6">{tiles}</ul>
                <div class="px-4 pb-4">
                    <ProgressBar progress />
                </div>
            </div>
        </Section>
    }
}
