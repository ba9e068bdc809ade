//! The goals, each under its parent and with its progress.

use foldback_api::get_goal_tree;
use foldback_model::Choice;
use foldback_model::companies::GetCompany;
use foldback_model::goals::GoalRow;
use icondata_lu::{LuCornerDownRight, LuPlus, LuTarget};
use leptos::prelude::*;

use super::forms::NewGoalDialog;
use super::properties::status_item;
use crate::components::charts::ProgressBar;
use crate::components::{Avatar, Button, Empty, Icon, ItemLabel, PageHeader, Rows};
use crate::data::{Loaded, use_query};
use crate::pages::projects::share_done;
use crate::store::use_store;

#[component]
pub fn GoalListPage() -> impl IntoView {
    let store = use_store();
    let query = use_query(
        || (),
        |shell, ()| {
            get_goal_tree(GetCompany {
                company_id: shell.company.id,
            })
        },
    )
    .refresh_on(|change, _| super::changes_goals(change));
    let is_adding = RwSignal::new(false);
    let content = move |goals: Signal<Vec<GoalRow>>| {
        view! {
            <PageHeader title="Goals">
                <Show when=move || store.may_write()>
                    <Button class="primary" on:click=move |_| is_adding.set(true)>
                        <Icon glyph=LuPlus />
                        "New goal"
                    </Button>
                </Show>
            </PageHeader>
            <ul aria-label="Goals" class="divide-y border-b empty:hidden">
                <Rows each=goals key=|goal| goal.id children=goal_row />
            </ul>
            <Show when=move || goals.read().is_empty()>
                <Empty glyph=LuTarget>
                    "No goals yet. A goal says what projects and tasks are for, and shows how far they have come."
                </Empty>
            </Show>
            <NewGoalDialog open=is_adding parent_id=None />
        }
    };
    view! { <Loaded query children=content /> }
}

pub(super) fn goal_row(goal: Signal<GoalRow>) -> impl IntoView {
    let href = format!("/goals/{}", goal.read_untracked().id);
    view! {
        <li>
            <a class="row min-h-11 flex-wrap gap-x-4 gap-y-1.5 px-4 py-2.5 md:px-5" href=href>
                {move || line(goal.get())}
            </a>
        </li>
    }
    .attr("aria-level", move || goal.read().depth + 1)
}

fn line(goal: GoalRow) -> impl IntoView {
    let indent = (0..goal.depth).map(|_| view! { <span class="w-1 shrink-0 md:w-3.5" /> });
    let glyph = if goal.depth == 0 {
        LuTarget
    } else {
        LuCornerDownRight
    };
    let share_done = share_done(&goal.progress);
    view! {
        <span class="flex min-w-0 grow basis-full items-center gap-2.5 lg:basis-0">
            {indent.collect_view()} <Icon glyph class="text-soft" />
            <span
                class="min-w-0 font-medium wrap-anywhere md:truncate"
                class:text-soft=goal.status.is_closed()
            >
                {goal.title}
            </span> <span class="badge shrink-0">{goal.level.label()}</span>
        </span>
        <span class="flex w-5 shrink-0">
            {goal.owner.map(|subject| view! { <Avatar subject /> })}
        </span>
        <span class="hint flex w-24 shrink-0 items-center gap-1.5">
            <ItemLabel item=status_item(goal.status).map(drop) />
        </span>
        <span class="flex min-w-0 items-center gap-3 max-lg:flex-1 lg:w-56">
            <span class="min-w-0 grow">
                <ProgressBar progress=goal.progress />
            </span>
            <span class="hint shrink-0 text-right tabular-nums lg:min-w-20">{share_done}</span>
        </span>
    }
}
