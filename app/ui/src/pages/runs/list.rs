//! Every run of the company. Those on work that the reader cannot open are locked.

use foldback_api::list_runs;
use foldback_model::overview::Shell;
use foldback_model::runs::{ListRuns, Run, RunStatus};
use foldback_model::{AgentId, ApiResult, Choice, Subject, SubjectType};
use icondata_lu::{LuBot, LuCircleDot, LuDownload, LuPlay};
use leptos::either::Either;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::{parse_parameter, use_navigator, use_parameter};
use crate::components::runs::RunRows;
use crate::components::{
    Avatar, Empty, Icon, Name, PageHeader, PageNumber, Pager, PickerButton, use_page_number,
};
use crate::data::{Change, Loaded, part, use_query};
use crate::dom;
use crate::overlays::{Item, Picker, use_overlays};
use crate::store::use_store;

const EXPORT_HINT: &str =
    "JSON Lines of the tasks that you can read, with their comments, decisions and runs";

/// As the address spells it.
#[derive(Clone, PartialEq)]
struct Filter {
    agent: String,
    status: String,
    page: PageNumber,
}

impl Filter {
    fn agent_id(&self) -> ApiResult<Option<AgentId>> {
        parse_parameter("Agent", self.agent.trim_start_matches("agent:"))
    }

    fn status(&self) -> ApiResult<Option<RunStatus>> {
        parse_parameter("Status", &self.status)
    }
}

/// One page of runs, and whether another follows.
type Listed = (Vec<Run>, bool);

async fn load(shell: &Shell, filter: Filter) -> ApiResult<Listed> {
    let request = ListRuns {
        agent_id: filter.agent_id()?,
        status: Vec::from_iter(filter.status()?),
        limit: filter.page.limit(),
        offset: filter.page.offset(),
        ..ListRuns::of(shell.company.id)
    };
    Ok(PageNumber::cut(list_runs(request).await?))
}

#[component]
pub fn RunListPage() -> impl IntoView {
    let agent = use_parameter("agent");
    let status = use_parameter("status");
    let page = use_page_number();
    let filter = Memo::new(move |_| Filter {
        agent: agent.get(),
        status: status.get(),
        page: page.get(),
    });
    let query = use_query(
        move || filter.get(),
        |shell, filter| async move { load(&shell, filter).await },
    )
    .refresh_on(|change, _| matches!(change, Change::Run { .. }));
    let children = move |listed: Signal<Listed>| view! { <RunList listed filter=filter.into() /> };
    view! { <Loaded query children /> }
}

#[component]
fn RunList(listed: Signal<Listed>, filter: Signal<Filter>) -> impl IntoView {
    let store = use_store();
    let runs = part(listed, |(runs, _)| runs.clone());
    let agent_id = part(filter, |filter| filter.agent_id().ok().flatten());
    let status = part(filter, |filter| filter.status().ok().flatten());
    let export = format!("/api/companies/{}/training-export", store.company_id());
    let why_empty = move || {
        if agent_id.get().is_some() || status.get().is_some() {
            "No runs match these filters."
        } else {
            "No runs. An agent with a command or a URL starts when it is assigned a task."
        }
    };
    view! {
        <PageHeader title="Runs">
            <a class="button quiet" href=export rel="external" title=EXPORT_HINT>
                <Icon glyph=LuDownload class="size-3.5" />
                "Export for training"
            </a>
        </PageHeader>
        <div role="search" class="flex flex-wrap gap-2 border-b px-4 py-2 md:px-5">
            <AgentFilter agent_id />
            <StatusFilter status />
        </div>
        <Show
            when=move || !runs.read().is_empty()
            fallback=move || {
                view! {
                    <Empty glyph=LuPlay>
                        <p>{why_empty}</p>
                    </Empty>
                }
            }
        >
            <RunRows runs class="divide-y border-b **:[a]:px-4 md:**:[a]:px-5" />
        </Show>
        <Pager has_more=part(listed, |(_, has_more)| *has_more) />
    }
}

#[component]
fn AgentFilter(agent_id: Signal<Option<AgentId>>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let open = move |click: MouseEvent| {
        let agents = Picker::people("Agent", store, Some(SubjectType::Agent));
        let picker = agents.filter_map(|subject| Some(subject.agent_id()));
        let picker = picker
            .first(Item::new(None, "Any agent"))
            .current(agent_id.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(agent_id) = choice.await {
                let value = agent_id.map(|id| id.to_string()).unwrap_or_default();
                navigator.set_parameters(&[("agent", &value)]);
            }
        });
    };
    let face = move || match agent_id.get().map(Subject::Agent) {
        Some(subject) => Either::Left(view! {
            <Avatar subject=subject.clone() size="small" />
            <Name subject />
        }),
        None => Either::Right(view! {
            <Icon glyph=LuBot class="size-3.5 text-soft" />
            "Any agent"
        }),
    };
    view! {
        <PickerButton label="Agent" class="chip" on:click=open>
            {face}
        </PickerButton>
    }
}

#[component]
fn StatusFilter(status: Signal<Option<RunStatus>>) -> impl IntoView {
    let overlays = use_overlays();
    let navigator = use_navigator();
    let open = move |click: MouseEvent| {
        let statuses =
            Picker::new("Status", Item::<RunStatus>::all()).filter_map(|status| Some(Some(status)));
        let picker = statuses
            .first(Item::new(None, "Any status"))
            .current(status.get_untracked());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(status) = choice.await {
                navigator.set_parameters(&[("status", status.map_or("", RunStatus::as_str))]);
            }
        });
    };
    view! {
        <PickerButton label="Status" class="chip" on:click=open>
            <Icon glyph=LuCircleDot class="size-3.5 text-soft" />
            {move || status.get().map_or("Any status", RunStatus::label)}
        </PickerButton>
    }
}
