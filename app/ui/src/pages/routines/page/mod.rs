//! One routine's page: its task, its triggers and its firings.

mod actions;
mod edit;
mod facts;
mod firings;
mod trigger_forms;
mod triggers;
mod webhook;

use foldback_api::{get_routine, list_routine_runs};
use foldback_model::routines::{Firing, ListFirings, Routine, RoutineDetail};
use foldback_model::{ApiResult, RecordPath, RoutineId};
use futures::try_join;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use self::actions::Actions;
use self::edit::EditRoutine;
use self::facts::Facts;
use self::firings::Firings;
use self::triggers::Triggers;
use super::words::status_badge;
use crate::address::use_segment;
use crate::components::{
    Crumb, PageBody, PageHeader, PageNumber, PrivateBadge, Section, use_page_number,
};
use crate::data::{Loaded, Query, part, use_query};
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct RoutineData {
    detail: RoutineDetail,
    firings: Vec<Firing>,
    /// Whether another page of firings follows.
    has_more: bool,
}

shows!(RoutineData: detail, firings);

/// What each part of the page is given.
#[derive(Clone, Copy)]
struct Page {
    id: RoutineId,
    query: Query<RoutineData>,
    data: Signal<RoutineData>,
    routine: Signal<Routine>,
    can_edit: Signal<bool>,
    can_manage: Signal<bool>,
}

impl Page {
    /// Whether you may change what leads into a routine and out of it: its agent and its webhooks.
    fn can_rewire(self) -> bool {
        let is_open = !self.routine.read().visibility.is_private();
        self.can_edit.get() && (is_open || self.can_manage.get())
    }
}

async fn load(id: ApiResult<RoutineId>, page: PageNumber) -> ApiResult<RoutineData> {
    let id = id?;
    let request = ListFirings {
        id,
        limit: page.limit(),
        offset: page.offset(),
        cursor: None,
    };
    let (detail, firings) = try_join!(get_routine(RecordPath { id }), list_routine_runs(request))?;
    let (firings, has_more) = PageNumber::cut(firings);
    Ok(RoutineData {
        detail,
        firings,
        has_more,
    })
}

#[component]
pub fn RoutinePage() -> impl IntoView {
    let id = use_segment::<RoutineId>("id", "Routine");
    let page_number = use_page_number();
    let query = use_query(
        move || page_number.get(),
        move |_, page| load(id.clone(), page),
    )
    .refresh_on(|change, data: &RoutineData| {
        super::changed_routine(change) == Some(data.detail.routine.id)
    });
    let content = move |data: Signal<RoutineData>| {
        let page = Page {
            id: data.read_untracked().detail.routine.id,
            query,
            data,
            routine: part(data, |data| data.detail.routine.clone()),
            can_edit: part(data, |data| data.detail.can_edit),
            can_manage: part(data, |data| data.detail.can_manage),
        };
        view! { <RoutineView page /> }
    };
    view! { <Loaded query children=content /> }
}

#[component]
fn RoutineView(page: Page) -> impl IntoView {
    let store = use_store();
    let routine = page.routine;
    let is_editing = RwSignal::new(false);
    let before = move || view! { <Crumb href=store.path("routines")>"Routines"</Crumb> };
    let failure = move || {
        let reason = routine.get().failure_reason?;
        Some(view! {
            <p role="note" class="notice bad">
                {format!("Its latest firing failed. {reason}")}
            </p>
        })
    };
    let html = part(page.data, |data| data.detail.description_html.clone());
    let description = move || match html.get() {
        Some(html) => view! { <div class="prose" inner_html=html /> }.into_any(),
        None => view! { <p class="text-soft">"Its tasks have a title only."</p> }.into_any(),
    };
    view! {
        <PageHeader title=part(routine, |routine| routine.title.clone()) before>
            {move || routine.read().visibility.is_private().then(|| view! { <PrivateBadge /> })}
            {move || status_badge(routine.read().status)}
            <Show when=move || page.can_edit.get()>
                <Actions page is_editing />
            </Show>
        </PageHeader>
        <PageBody class="wide">
            {failure}
            <div class="grid grid-cols-1 items-start gap-8 lg:grid-cols-[minmax(0,1fr)_19rem] lg:grid-rows-[auto_1fr]">
                <div class="grid grid-cols-1 gap-8">
                    <Section title="Description">{description}</Section>
                    <Triggers page />
                </div>
                <div class="grid grid-cols-1 gap-7 lg:row-span-2 lg:border-l lg:pl-6">
                    <Facts page />
                </div>
                <Firings page />
            </div>
        </PageBody>
        <EditRoutine page is_editing />
    }
}
