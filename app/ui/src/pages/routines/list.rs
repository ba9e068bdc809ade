//! The routines that you can read, each with when it fires and how it last went.

use foldback_api::list_routines;
use foldback_model::routines::{ListRoutines, RoutineStatus, RoutineSummary};
use foldback_model::{AgentId, ApiResult, CompanyId, Subject};
use icondata_lu::{LuPlus, LuRepeat, LuX};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;

use super::words::{outcome_badge, status_badge, trigger_name};
use crate::address::{link_with, parse_parameter, use_parameter};
use crate::components::{
    Ago, Empty, Icon, PageHeader, PageNumber, Pager, Person, PrivateBadge, Rows, Tab,
    use_page_number,
};
use crate::data::{Loaded, part, use_query};
use crate::store::use_store;

/// A page of routines, and whether another follows.
type Listing = (Vec<RoutineSummary>, bool);

#[derive(Clone, PartialEq)]
struct Wanted {
    is_archive: bool,
    agent_id: ApiResult<Option<AgentId>>,
    page: PageNumber,
}

async fn load(company_id: CompanyId, wanted: Wanted) -> ApiResult<Listing> {
    let status = if wanted.is_archive {
        vec![RoutineStatus::Archived]
    } else {
        vec![RoutineStatus::Active, RoutineStatus::Paused]
    };
    let request = ListRoutines {
        status,
        assignee_agent_id: Vec::from_iter(wanted.agent_id?),
        limit: wanted.page.limit(),
        offset: wanted.page.offset(),
        ..ListRoutines::of(company_id)
    };
    Ok(PageNumber::cut(list_routines(request).await?))
}

#[component]
pub fn RoutineListPage() -> impl IntoView {
    let show = use_parameter("show");
    let agent = use_parameter("agent");
    let page = use_page_number();
    let wanted = Memo::new(move |_| Wanted {
        is_archive: show.read().trim().eq_ignore_ascii_case("archived"),
        agent_id: parse_parameter("Agent", agent.read().trim()),
        page: page.get(),
    });
    let query = use_query(
        move || wanted.get(),
        |shell, wanted| load(shell.company.id, wanted),
    )
    .refresh_on(|change, _| super::changed_routine(change).is_some());
    let content = move |listing: Signal<Listing>| view! { <Routines listing wanted /> };
    view! { <Loaded query children=content /> }
}

#[component]
fn Routines(listing: Signal<Listing>, wanted: Memo<Wanted>) -> impl IntoView {
    let store = use_store();
    let parameters = use_query_map();
    let routines = part(listing, |(routines, _)| routines.clone());
    let is_archive = Signal::derive(move || wanted.read().is_archive);
    let agent_id = move || wanted.get().agent_id.ok().flatten();
    let link = move |name: &'static str, value: &'static str| {
        Signal::derive(move || link_with(&parameters.read(), name, value))
    };
    let without_agent = link("agent", "");
    let agent_filter = move || {
        let subject = Subject::Agent(agent_id()?);
        Some(view! {
            <a class="chip ml-2" href=without_agent title="Show those of every agent">
                <Person subject />
                <Icon glyph=LuX class="size-3.5 text-soft" />
            </a>
        })
    };
    let new_routine = move || match agent_id() {
        Some(id) => store.path(&format!("routines/new?agent={id}")),
        None => store.path("routines/new"),
    };
    let nothing = move || {
        if is_archive.get() {
            "No archived routines."
        } else {
            "No routines yet. A routine gives an agent the same task again and again: on a schedule, or when a webhook calls."
        }
    };
    let row = |summary: Signal<RoutineSummary>| {
        let href = format!("/routines/{}", summary.read_untracked().routine.id);
        view! {
            <li class="border-b">
                <a class="row min-h-14 flex-wrap gap-x-4 gap-y-1.5 px-4 py-2.5 md:px-5" href=href>
                    {move || line(summary.get())}
                </a>
            </li>
        }
    };
    view! {
        <PageHeader title="Routines">
            <Show when=move || store.may_write()>
                <a class="button primary" href=new_routine>
                    <Icon glyph=LuPlus />
                    "New routine"
                </a>
            </Show>
        </PageHeader>
        <nav aria-label="Routines to show" class="tabs border-b px-4 py-1.5 md:px-5">
            <Tab href=link("show", "") current=Signal::derive(move || !is_archive.get())>
                "In use"
            </Tab>
            <Tab href=link("show", "archived") current=is_archive>
                "Archived"
            </Tab>
            {agent_filter}
        </nav>
        <ul aria-label="Routines">
            <Rows each=routines key=|summary| summary.routine.id children=row />
        </ul>
        <Show when=move || routines.read().is_empty()>
            <Empty glyph=LuRepeat>{nothing}</Empty>
        </Show>
        <Pager has_more=part(listing, |(_, has_more)| *has_more) />
    }
}

fn line(summary: RoutineSummary) -> AnyView {
    let routine = summary.routine;
    let triggers = Vec::from_iter(summary.triggers.iter().filter(|trigger| trigger.enabled));
    let when = if triggers.is_empty() {
        "By hand only".into()
    } else {
        Vec::from_iter(triggers.iter().copied().map(trigger_name)).join(" · ")
    };
    let next_times = triggers.iter().filter_map(|trigger| trigger.next_run_at);
    let next = next_times.min().map(|time| {
        view! {
            "Next "
            <Ago time />
        }
    });
    let last = summary.last_run.map(|firing| {
        let time = firing.triggered_at;
        view! {
            {outcome_badge(firing.status)}
            <Ago time />
        }
    });
    let is_private = routine.visibility.is_private();
    let agent = routine.assignee_agent_id.map(Subject::Agent);
    view! {
        <span class="flex min-w-0 grow basis-full items-center gap-3 lg:basis-0">
            <span class="grid size-7 shrink-0 place-items-center rounded-md border bg-shade text-soft">
                <Icon glyph=LuRepeat />
            </span>
            <span class="grid min-w-0 grid-cols-1">
                <span class="flex items-center gap-2">
                    <span class="min-w-0 font-medium wrap-anywhere md:truncate">
                        {routine.title}
                    </span>
                    {is_private.then(|| view! { <PrivateBadge compact=true /> })}
                </span>
                <span class="hint truncate">{when}</span>
            </span>
        </span>
        <span class="hint flex items-center gap-2 max-lg:order-last max-lg:ml-10 max-lg:basis-full max-lg:empty:hidden">
            {last}
        </span>
        <span class="hint flex min-w-0 max-lg:ml-10 lg:w-32">
            {agent.map(|subject| view! { <Person subject /> })}
        </span>
        <span class="hint lg:w-28 lg:text-right">{next} {status_badge(routine.status)}</span>
    }
    .into_any()
}
