//! The dialogs that create a goal, and that change its title and description.

use foldback_api::{create_goal, update_goal};
use foldback_model::goals::{CreateGoal, Goal, GoalLevel, GoalPageData, UpdateGoal};
use foldback_model::{ApiResult, GoalId};
use leptos::prelude::*;

use crate::address::use_navigator;
use crate::components::{Dialog, Field, Form, Select, TextInput};
use crate::data::{Query, part, use_save};
use crate::editor::MarkdownEditor;
use crate::lazy::on_demand;
use crate::overlays::Item;
use crate::store::use_store;

/// It is made outside the dialog, so that closing that by accident loses nothing.
#[derive(Clone, Copy)]
struct Text {
    title: Field,
    description: Field,
}

#[component]
fn TextFields(text: Text) -> impl IntoView {
    view! {
        <TextInput field=text.title autofocus=true />
        <div class="grid grid-cols-1 gap-1.5">
            <span class="font-medium">{text.description.label}</span>
            <MarkdownEditor
                label=text.description.label
                text=text.description.text
                placeholder="Why it matters, and how you will know that it is achieved"
                class="min-h-24"
            />
            <p class="hint">
                "Everyone in the company can read a goal. Its tasks can still be private."
            </p>
        </div>
    }
}

#[component]
pub(super) fn NewGoalDialog(open: RwSignal<bool>, parent_id: Option<GoalId>) -> impl IntoView {
    let text = Text {
        title: Field::new("Title"),
        description: Field::new("Description"),
    };
    let title = if parent_id.is_some() {
        "New subgoal"
    } else {
        "New goal"
    };
    view! {
        <Dialog open on_close=move || open.set(false) title>
            {new_goal(open, parent_id, text)}
        </Dialog>
    }
}

on_demand!(
    fn new_goal(open: RwSignal<bool>, parent_id: Option<GoalId>, text: Text) {
        view! { <NewGoal open parent_id text /> }
    }
);

#[component]
fn NewGoal(open: RwSignal<bool>, parent_id: Option<GoalId>, text: Text) -> impl IntoView {
    let store = use_store();
    let navigator = use_navigator();
    let level = RwSignal::new(match parent_id {
        Some(_) => GoalLevel::Team,
        None => GoalLevel::Company,
    });
    let save = use_save(move |idempotency_key| {
        let request = text.title.parse().and_then(|title| {
            Ok(CreateGoal {
                company_id: store.company_id(),
                title,
                description: text.description.optional()?,
                level: Some(level.get()),
                status: None,
                parent_id,
                owner_agent_id: None,
                owner_user_id: None,
                idempotency_key,
            })
        });
        async move {
            let goal = create_goal(request?).await?;
            // The goal exists either way, and the socket brings it to the pickers too.
            let _ = store.reload_shell().await;
            if !open.is_disposed() {
                navigator.go(&format!("/goals/{}", goal.id));
            }
            Ok(())
        }
    });
    let levels = Item::<GoalLevel>::all();
    view! {
        <Form save verb="Create goal" cancel=Callback::new(move |()| open.set(false))>
            <TextFields text />
            <Select label="Level" value=level options=levels />
        </Form>
    }
}

fn description_of(goal: &Goal) -> String {
    goal.description.clone().unwrap_or_default()
}

#[component]
pub(super) fn EditGoalDialog(
    open: RwSignal<bool>,
    goal: Signal<Goal>,
    query: Query<GoalPageData>,
) -> impl IntoView {
    let text = Text {
        title: Field::following("Title", part(goal, |goal| goal.title.clone())),
        description: Field::following("Description", part(goal, description_of)),
    };
    view! {
        <Dialog open on_close=move || open.set(false) title="Edit goal">
            {edit_goal(open, goal, query, text)}
        </Dialog>
    }
}

on_demand!(
    fn edit_goal(open: RwSignal<bool>, goal: Signal<Goal>, query: Query<GoalPageData>, text: Text) {
        view! { <EditGoal open goal query text /> }
    }
);

#[component]
fn EditGoal(
    open: RwSignal<bool>,
    goal: Signal<Goal>,
    query: Query<GoalPageData>,
    text: Text,
) -> impl IntoView {
    let show_saved = move || {
        let saved = goal.try_get_untracked()?;
        text.description.text.set(description_of(&saved));
        text.title.text.set(saved.title);
        open.try_set(false)
    };
    let save = use_save(move |_| {
        let update = changes(&goal.read(), text);
        async move {
            update_goal(update?).await?;
            query.refresh().await;
            show_saved();
            Ok(())
        }
    });
    view! {
        <Form save verb="Save" cancel=Callback::new(move |()| _ = show_saved())>
            <TextFields text />
        </Form>
    }
}

/// Only what differs is sent, so that a colleague's change to the other field stays.
fn changes(goal: &Goal, text: Text) -> ApiResult<UpdateGoal> {
    let mut update = UpdateGoal::of(goal.id);
    if text.title.text.get_untracked() != goal.title {
        update.title = Some(text.title.parse()?);
    }
    if text.description.text.get_untracked() != description_of(goal) {
        update.description = text.description.optional()?.into();
    }
    Ok(update)
}
