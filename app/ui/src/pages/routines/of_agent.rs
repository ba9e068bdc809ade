//! An agent's routines, for its page.

use foldback_api::list_routines;
use foldback_model::routines::{ListRoutines, RoutineStatus, RoutineSummary};
use foldback_model::{AgentId, Limit};
use icondata_lu::LuRepeat;
use leptos::prelude::*;

use super::words::status_badge;
use crate::components::{Icon, PrivateBadge, Section};
use crate::data::use_query;
use crate::store::use_store;

const MOST_SHOWN: i32 = 5;

/// Shows nothing if it has none.
#[component]
pub fn AgentRoutines(id: AgentId) -> impl IntoView {
    let store = use_store();
    let query = use_query(
        || (),
        move |shell, ()| {
            list_routines(ListRoutines {
                status: vec![RoutineStatus::Active, RoutineStatus::Paused],
                assignee_agent_id: vec![id],
                limit: Some(Limit::clamped(MOST_SHOWN)),
                ..ListRoutines::of(shell.company.id)
            })
        },
    )
    .refresh_on(|change, _| super::changed_routine(change).is_some());
    let actions = move || {
        view! {
            <a class="button small quiet -mr-2" href=store.path(&format!("routines?agent={id}"))>
                "All routines"
            </a>
        }
    };
    move || {
        let routines = query.get().filter(|routines| !routines.is_empty())?;
        Some(view! {
            <Section title="Routines" actions>
                <div class="rows">{routines.into_iter().map(row).collect_view()}</div>
            </Section>
        })
    }
}

fn row(summary: RoutineSummary) -> AnyView {
    let routine = summary.routine;
    let is_private = routine.visibility.is_private();
    view! {
        <a class="row" href=format!("/routines/{}", routine.id)>
            <Icon glyph=LuRepeat class="text-soft" />
            <span class="truncate font-medium">{routine.title}</span>
            {is_private.then(|| view! { <PrivateBadge compact=true /> })}
            {status_badge(routine.status)}
        </a>
    }
    .into_any()
}
