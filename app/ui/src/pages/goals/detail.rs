//! A goal's page: what it is, how far it has come, and the work that serves it.

use foldback_api::{delete_goal, get_goal_page};
use foldback_model::goals::GoalPageData;
use foldback_model::{GoalId, RecordPath};
use icondata_lu::{LuCornerDownRight, LuPencil, LuPlus, LuTrash2};
use leptos::prelude::*;

use super::forms::{EditGoalDialog, NewGoalDialog};
use super::properties::Properties;
use super::tree::goal_row;
use crate::address::{use_navigator, use_segment};
use crate::components::charts::ProgressBar;
use crate::components::{Button, Crumb, Icon, Menu, MenuItem, PageBody, PageHeader, Rows, Section};
use crate::data::{Entity, Loaded, Query, part, use_command, use_query};
use crate::new_task::{Preset, use_new_task};
use crate::overlays::{Question, use_overlays};
use crate::pages::projects::{project_row, share_done};
use crate::shell::use_write_shortcut;
use crate::store::use_store;
use crate::wording::counted;

#[component]
pub fn GoalPage() -> impl IntoView {
    let id = use_segment::<GoalId>("id", "Goal");
    let query = use_query(
        || (),
        move |_, ()| {
            let id = id.clone();
            async move { get_goal_page(RecordPath { id: id? }).await }
        },
    )
    .refresh_on(|change, _| {
        super::changes_goals(change)
            || change.names_field(&["projectId"])
            || matches!(change.entity(), Some(Entity::Project(_)))
    });
    let content = move |data: Signal<GoalPageData>| view! { <Content data query /> };
    view! { <Loaded query children=content /> }
}

#[component]
fn Content(data: Signal<GoalPageData>, query: Query<GoalPageData>) -> impl IntoView {
    let store = use_store();
    let new_task = use_new_task();
    let goal = part(data, |data| data.goal.clone());
    let subgoals = part(data, |data| data.subgoals.clone());
    let projects = part(data, |data| data.projects.clone());
    let html = part(data, |data| data.description_html.clone());
    let id = goal.read_untracked().id;
    let is_editing = RwSignal::new(false);
    let is_adding = RwSignal::new(false);
    let add_task = move || {
        new_task.open(Preset {
            goal_id: Some(id),
            ..Preset::default()
        });
    };
    use_write_shortcut("c", add_task);
    use_write_shortcut("e", move || is_editing.set(true));

    let before = move || view! { <Crumb href=store.path("goals")>"Goals"</Crumb> };
    let description = move || {
        let html = html.get()?;
        Some(view! { <div class="prose" inner_html=html /> })
    };
    view! {
        <PageHeader title=part(goal, |goal| goal.title.clone()) before>
            <Show when=move || store.may_write()>
                <Actions data is_editing is_adding />
                <Button class="primary" on:click=move |_| add_task()>
                    <Icon glyph=LuPlus />
                    <span class="max-sm:sr-only">"New task"</span>
                </Button>
            </Show>
        </PageHeader>
        <PageBody>
            <div class="grid grid-cols-1 gap-4">{description} <Properties data query /></div>
            <ProgressSection data />
            <Show when=move || !subgoals.read().is_empty()>
                <Section title="Subgoals">
                    <ul class="rows">
                        <Rows each=subgoals key=|goal| goal.id children=goal_row />
                    </ul>
                </Section>
            </Show>
            <Section title="Projects">
                <ul class="rows">
                    <Rows each=projects key=|entry| entry.project.id children=project_row />
                </ul>
                <Show when=move || projects.read().is_empty()>
                    <p class="text-soft">
                        "None that you can read. Choose this goal on a project's page, and its new tasks will serve it."
                    </p>
                </Show>
            </Section>
        </PageBody>
        <EditGoalDialog open=is_editing goal query />
        <NewGoalDialog open=is_adding parent_id=Some(id) />
    }
}

#[component]
fn ProgressSection(data: Signal<GoalPageData>) -> impl IntoView {
    let store = use_store();
    let id = data.read_untracked().goal.id;
    let progress = part(data, |data| data.progress.clone());
    let summary = move || {
        let data = data.read();
        let share = share_done(&data.progress);
        if data.subgoals.is_empty() {
            share
        } else {
            format!("{share}, counting its subgoals")
        }
    };
    let own_tasks = move || counted(data.read().task_count, "task", "tasks");
    view! {
        <Section title="Progress">
            <ProgressBar progress />
            <p class="flex flex-wrap items-center justify-between gap-2">
                <span class="text-soft tabular-nums">{summary}</span>
                <a class="button small" href=store.path(&format!("issues?goal={id}&status=all"))>
                    {move || format!("View its {}", own_tasks())}
                </a>
            </p>
        </Section>
    }
}

#[component]
fn Actions(
    data: Signal<GoalPageData>,
    is_editing: RwSignal<bool>,
    is_adding: RwSignal<bool>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let id = data.read_untracked().goal.id;
    let delete = use_command(move |_| {
        let question = delete_question(&data.read());
        async move {
            if overlays.confirm(question).await {
                delete_goal(RecordPath { id }).await?;
                navigator.go(&store.path("goals"));
                store.reload_shell().await?;
            }
            Ok(())
        }
    });
    view! {
        <Menu label="Goal actions">
            <MenuItem glyph=LuPencil on:click=move |_| is_editing.set(true)>
                "Edit goal"
            </MenuItem>
            <MenuItem glyph=LuCornerDownRight on:click=move |_| is_adding.set(true)>
                "Add subgoal"
            </MenuItem>
            <Show when=move || data.read().can_manage>
                <hr />
                <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                    "Delete goal"
                </MenuItem>
            </Show>
        </Menu>
    }
}

/// It reads the same whether or not hidden work serves the goal.
fn delete_question(data: &GoalPageData) -> Question {
    let tasks = counted(data.task_count, "task", "tasks");
    let projects = counted(data.projects.len() as i64, "project", "projects");
    let title = format!("Delete {}?", data.goal.title);
    let mut question = Question::new(title, "Delete").text(format!(
        "It is on {tasks} and {projects} that you can read. It comes off every task, project and routine, private ones too. \
         This cannot be undone."
    ));
    if !data.subgoals.is_empty() {
        question = question.text("Its subgoals stay, and move up a level.");
    }
    question.dangerous()
}
