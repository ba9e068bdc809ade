//! Beside a routine: when it fires next, the task that it makes, whom it acts for and who can read it.

use foldback_api::take_over_routine;
use foldback_model::routines::{RoutineDetail, RoutineStatus, TakeOverRoutine};
use foldback_model::{Choice, Subject, Time};
use leptos::prelude::*;

use super::Page;
use crate::components::{ActionButton, Person, PriorityIcon, Section};
use crate::data::{part, use_command};
use crate::overlays::{Question, use_overlays};
use crate::pages::routines::schedule::{TimeList, shared_zone, zone_label};
use crate::store::{AppStore, use_store};

const TIMES_SHOWN: usize = 5;

#[component]
pub(super) fn Facts(page: Page) -> impl IntoView {
    let store = use_store();
    let detail = part(page.data, |data| data.detail.clone());
    view! {
        <Section title="Next times">{move || next_times(&detail.read())}</Section>
        <Section title="Its tasks">{move || properties(store, detail.get())}</Section>
        <ActsFor page />
        <Section title="Who can read it">
            <p class="text-soft wrap-anywhere">{move || detail.read().audience.clone()}</p>
        </Section>
    }
}

fn next_times(detail: &RoutineDetail) -> AnyView {
    let mut times = Vec::<(Time, String)>::new();
    for trigger in &detail.triggers {
        let zone = trigger.timezone.clone().unwrap_or_default();
        times.extend(trigger.next_times.iter().map(|time| (*time, zone.clone())));
    }
    times.sort();
    times.truncate(TIMES_SHOWN);
    let zone = shared_zone(&times).map(|zone| format!("On the clocks of {}", zone_label(zone)));
    let why_none = match detail.routine.status {
        RoutineStatus::Paused => "None while it is paused.",
        RoutineStatus::Archived => "None, because it is archived.",
        RoutineStatus::Active if times.is_empty() => "No schedule is on.",
        RoutineStatus::Active => {
            return view! {
                <TimeList times />
                <p class="hint empty:hidden">{zone}</p>
            }
            .into_any();
        }
    };
    view! { <p class="text-soft">{why_none}</p> }.into_any()
}

fn link(href: String, text: String) -> AnyView {
    view! {
        <a class="hover:underline" href=href>
            {text}
        </a>
    }
    .into_any()
}

fn properties(store: AppStore, detail: RoutineDetail) -> AnyView {
    let routine = detail.routine;
    let agent = detail.assignee.map(|agent| {
        let subject = Subject::Agent(agent.id);
        view! {
            <a class="hover:underline" href=format!("/agents/{}", agent.id)>
                <Person subject />
            </a>
        }
        .into_any()
    });
    let project = detail
        .project
        .map(|project| link(format!("/projects/{}", project.id), project.name));
    let parent = detail.parent_issue.map(|task| {
        let name = format!("{} {}", task.identifier, task.title);
        link(format!("/issues/{}", task.identifier), name)
    });
    let goal = routine.goal_id.and_then(|id| store.goal(id));
    let goal = goal.map(|goal| link(format!("/goals/{}", goal.id), goal.title));
    let or_absent = |value: Option<AnyView>, is_named: bool| {
        let absent = if is_named { "Not available" } else { "None" };
        value.unwrap_or_else(|| view! { <span class="text-soft">{absent}</span> }.into_any())
    };
    let priority = routine.priority;
    view! {
        <dl class="properties grid-cols-[7rem_minmax(0,1fr)] wrap-anywhere">
            <dt>"Agent"</dt>
            <dd>{or_absent(agent, routine.assignee_agent_id.is_some())}</dd>
            <dt>"Priority"</dt>
            <dd class="flex items-center gap-2 self-center">
                <span aria-hidden="true">
                    <PriorityIcon priority />
                </span>
                {priority.label()}
            </dd>
            <dt>"Project"</dt>
            <dd>{or_absent(project, routine.project_id.is_some())}</dd>
            <dt>"Parent"</dt>
            <dd>{or_absent(parent, routine.parent_issue_id.is_some())}</dd>
            <dt>"Goal"</dt>
            <dd>{or_absent(goal, false)}</dd>
            <dt>"If unfinished"</dt>
            <dd>{routine.concurrency_policy.label()}</dd>
            <dt>"Missed times"</dt>
            <dd>{routine.catch_up_policy.label()}</dd>
        </dl>
    }
    .into_any()
}

#[component]
fn ActsFor(page: Page) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let person = part(page.routine, |routine| {
        Subject::User(routine.responsible_user_id.clone())
    });
    let take_over = use_command(move |_| async move {
        // The routine may change behind the question.
        let request = TakeOverRoutine {
            id: page.id,
            expected_revision: Some(page.routine.read_untracked().revision),
        };
        let question = Question::new("Have this routine act for you?", "Act for me")
            .text("Its tasks will be yours, and its agent will work on them with your access.");
        if overlays.confirm(question).await {
            let taken = take_over_routine(request).await;
            page.query.refresh().await;
            taken?;
        }
        Ok(())
    });
    let can_take_over = move || page.can_edit.get() && person.get() != store.me();
    view! {
        <Section title="Acts for">
            <div class="flex flex-wrap items-center justify-between gap-2">
                {move || view! { <Person subject=person.get() /> }} <Show when=can_take_over>
                    <ActionButton action=take_over class="small">
                        "Act for me"
                    </ActionButton>
                </Show>
            </div>
            <p class="hint">
                "Its agent works with this person's access. Whoever changes or resumes the routine takes their place."
            </p>
        </Section>
    }
}
