//! A project's status, lead, target date and goals, and the counts of its tasks.

use foldback_api::update_project;
use foldback_model::issues::IssueStatus;
use foldback_model::overview::{Progress, ProjectProgress};
use foldback_model::projects::{Project, ProjectStatus, UpdateProject};
use foldback_model::{AgentId, Choice, GoalId, Subject, SubjectType};
use icondata_lu::{LuBot, LuCalendar, LuTarget};
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use crate::components::charts::ProgressBar;
use crate::components::{Icon, ItemLabel, PickerButton, StatusIcon};
use crate::data::Query;
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::{AppStore, use_store};
use crate::wording::counted;

/// The task status whose sign a project's status borrows.
fn status_sign(status: ProjectStatus) -> IssueStatus {
    match status {
        ProjectStatus::Backlog => IssueStatus::Backlog,
        ProjectStatus::Planned => IssueStatus::Todo,
        ProjectStatus::InProgress => IssueStatus::InProgress,
        ProjectStatus::Completed => IssueStatus::Done,
        ProjectStatus::Cancelled => IssueStatus::Cancelled,
    }
}

pub(super) fn status_item(status: ProjectStatus) -> Item<ProjectStatus> {
    Item::new(status, status.label()).mark(Mark::Status(status_sign(status)))
}

fn lead_item(store: AppStore, id: Option<AgentId>) -> Item<Option<AgentId>> {
    match id.map(Subject::Agent) {
        Some(agent) => Item::new(id, store.name(&agent)).mark(Mark::Avatar(agent)),
        None => Item::new(None, "No lead").mark(Mark::Icon(LuBot)),
    }
}

#[component]
pub(super) fn Properties(
    project: Signal<Project>,
    query: Query<ProjectProgress>,
    is_editing: RwSignal<bool>,
    /// Further buttons for the same row.
    children: Children,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let id = project.read_untracked().id;
    let disabled = Signal::derive(move || !store.may_write());

    let pick_status = move |click: MouseEvent| {
        let statuses = ProjectStatus::ALL.iter().copied().map(status_item);
        let picker = Picker::new("Project status", statuses.collect())
            .current(project.read_untracked().status);
        let choice = picker.pick(overlays, dom::pressed(&click));
        overlays.spawn(async move {
            let Some(status) = choice.await else {
                return Ok(());
            };
            let update = UpdateProject {
                status: Some(status),
                ..UpdateProject::of(id)
            };
            let show = move |data: &mut ProjectProgress| data.project.status = status;
            query
                .optimistic(show, update_project(update))
                .await
                .map(drop)
        });
    };
    let pick_lead = move |click: MouseEvent| {
        let agents = Picker::people("Lead", store, Some(SubjectType::Agent))
            .filter_map(|agent| Some(agent.agent_id()));
        let picker = agents
            .first(lead_item(store, None))
            .current(project.read_untracked().lead_agent_id);
        let choice = picker.pick(overlays, dom::pressed(&click));
        overlays.spawn(async move {
            let Some(lead) = choice.await else {
                return Ok(());
            };
            let update = UpdateProject {
                lead_agent_id: lead.into(),
                ..UpdateProject::of(id)
            };
            let show = move |data: &mut ProjectProgress| data.project.lead_agent_id = lead;
            query
                .optimistic(show, update_project(update))
                .await
                .map(drop)
        });
    };
    let target_date = move || match project.read().target_date {
        Some(date) => date.format("Due %b %-d, %Y").to_string(),
        None => "No target date".into(),
    };
    view! {
        <div class="flex flex-wrap gap-1.5">
            <PickerButton label="Project status" class="chip" disabled on:click=pick_status>
                {move || view! { <ItemLabel item=status_item(project.read().status).map(drop) /> }}
            </PickerButton>
            <PickerButton label="Lead" class="chip" disabled on:click=pick_lead>
                {move || {
                    view! {
                        <ItemLabel item=lead_item(store, project.read().lead_agent_id).map(drop) />
                    }
                }}
            </PickerButton>
            <button
                type="button"
                class="chip"
                disabled=move || disabled.get() || !store.hydrated()
                on:click=move |_| is_editing.set(true)
            >
                <Icon glyph=LuCalendar class="text-soft" />
                {target_date}
            </button>
            <Goals project query />
            {children()}
        </div>
    }
}

/// A personal project holds loose tasks, which serve no one goal.
#[component]
fn Goals(project: Signal<Project>, query: Query<ProjectProgress>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let id = project.read_untracked().id;
    let disabled = Signal::derive(move || !store.may_write());
    // Deleting a goal logs no change of its projects, so this page may still hold its id.
    let served = move || {
        let mut ids = project.try_get().map_or(Vec::new(), |now| now.goal_ids);
        ids.retain(|id| store.goal(*id).is_some());
        ids
    };
    let pick = move |click: MouseEvent| {
        let picker =
            Picker::<GoalId>::goals("Goals", store).ticked(move |id| served().contains(id));
        let choice = picker.pick(overlays, dom::pressed(&click));
        overlays.spawn(async move {
            let Some(goal_id) = choice.await else {
                return Ok(());
            };
            let adds = !untrack(served).contains(&goal_id);
            let mut update = UpdateProject::of(id);
            if adds {
                update.add_goal_ids = Some(vec![goal_id]);
            } else {
                update.remove_goal_ids = Some(vec![goal_id]);
            }
            let show = move |data: &mut ProjectProgress| {
                data.project.goal_ids.retain(|other| *other != goal_id);
                if adds {
                    data.project.goal_ids.push(goal_id);
                }
            };
            query
                .optimistic(show, update_project(update))
                .await
                .map(drop)
        });
    };
    let shown = move || {
        let name = match served()[..] {
            [] => "No goal".into(),
            [id] => store.goal(id).map(|goal| goal.title).unwrap_or_default(),
            ref several => counted(several.len() as i64, "goal", "goals"),
        };
        view! { <ItemLabel item=Item::new((), name).mark(Mark::Icon(LuTarget)) /> }
    };
    let is_offered = move || !project.read().is_personal() && !store.shell().goals.is_empty();
    view! {
        <Show when=is_offered>
            <PickerButton label="Goals" class="chip" disabled on:click=pick>
                {shown}
            </PickerButton>
        </Show>
    }
}

/// Each count links to those tasks, in the list on the same page.
#[component]
pub(super) fn ProgressSummary(progress: Signal<Progress>) -> impl IntoView {
    let link = |(status, count): (IssueStatus, i64)| {
        view! {
            <a
                class="button quiet small tabular-nums"
                data-noscroll=""
                href=format!("?status={status}")
            >
                <span aria-hidden="true">
                    <StatusIcon status />
                </span>
                {format!("{count} {}", status.label().to_lowercase())}
            </a>
        }
    };
    view! {
        <section aria-label="Progress" class="grid w-full grid-cols-1 gap-2 lg:w-100">
            <p class="flex items-baseline justify-between font-medium">
                "Progress"
                <span class="hint tabular-nums">
                    {move || format!("{}% done", progress.read().percent_done())}
                </span>
            </p>
            <ProgressBar progress />
            <div class="-mx-2 flex flex-wrap">
                {move || progress.get().by_status.into_iter().map(link).collect_view()}
            </div>
        </section>
    }
}
