//! The activity feed.

use foldback_api::list_activity;
use foldback_model::overview::{Activity, ListActivity};
use foldback_model::{AgentId, ApiResult, CompanyId, Subject, SubjectType};
use icondata_lu::{LuBot, LuListTodo, LuShapes};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::address::{parse_parameter, use_navigator, use_parameter};
use crate::components::activity::{ActivityRows, with_arrivals};
use crate::components::{
    Icon, ItemLabel, PageHeader, PageNumber, Pager, PickerButton, use_page_number,
};
use crate::data::{Loaded, part, use_query};
use crate::dom;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::use_store;

/// Each `type` in the address, with its label.
const KINDS: [(&str, &str); 6] = [
    ("", "Everything"),
    ("issue", "Tasks"),
    ("project", "Projects"),
    ("approval", "Approvals"),
    ("agent", "Agents"),
    ("member", "Members"),
];

#[derive(Clone, PartialEq)]
struct Filter {
    /// An id or an identifier.
    task: String,
    kind: String,
    agent_id: Option<AgentId>,
    page: PageNumber,
}

impl Filter {
    async fn load(self, company_id: CompanyId) -> ApiResult<(Vec<Activity>, bool)> {
        let request = ListActivity {
            agent_id: self.agent_id,
            entity_type: parse_parameter("Kind", &self.kind)?,
            entity_id: parse_parameter("Task", &self.task)?,
            limit: self.page.limit(),
            offset: self.page.offset(),
            ..ListActivity::of(company_id)
        };
        Ok(PageNumber::cut(list_activity(request).await?))
    }

    /// Whether a new row belongs on the page.
    fn takes(&self, row: &Activity) -> bool {
        let identifier = row.details["identifier"].as_str().unwrap_or_default();
        let is_of_task = self.task.eq_ignore_ascii_case(identifier)
            || self.task.eq_ignore_ascii_case(&row.entity_id);
        self.page.is_first()
            && (self.task.is_empty() || is_of_task)
            && (self.kind.is_empty() || self.kind.eq_ignore_ascii_case(&row.entity_type))
            && (self.agent_id.is_none() || self.agent_id == row.agent_id)
    }
}

#[component]
pub fn ActivityPage() -> impl IntoView {
    let task = use_parameter("task");
    let kind = use_parameter("type");
    let agent = use_parameter("agent");
    let page = use_page_number();
    let filter = Memo::new(move |_| Filter {
        task: task.read().trim().into(),
        kind: kind.read().trim().into(),
        agent_id: agent.read().trim_start_matches("agent:").parse().ok(),
        page: page.get(),
    });
    let query = use_query(
        move || filter.get(),
        |shell, filter| filter.load(shell.company.id),
    );
    let content = move |data: Signal<(Vec<Activity>, bool)>| {
        let loaded = part(data, |(rows, _)| rows.clone());
        // One more than a page, to learn when the new rows have filled it.
        let latest = with_arrivals(loaded, PageNumber::SIZE + 1, move |row| {
            filter.read().takes(row)
        });
        let feed = part(latest, |rows| PageNumber::cut(rows.clone()).0);
        let has_more =
            Signal::derive(move || data.read().1 || latest.read().len() > PageNumber::SIZE);
        view! {
            <PageHeader title="Activity" />
            <Filters filter />
            <div class="px-4 py-2 md:px-5">
                <ActivityRows feed />
                <Pager has_more />
            </div>
        }
    };
    view! { <Loaded query children=content /> }
}

#[component]
fn Filters(filter: Memo<Filter>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let pick = move |parameter: &'static str, picker: Picker<String>, click: MouseEvent| {
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            if let Some(value) = choice.await {
                navigator.set_parameters(&[(parameter, &value)]);
            }
        });
    };
    let any_task = || Item::new(String::new(), "Any task").mark(Mark::Icon(LuListTodo));
    let anyone = || Item::new(String::new(), "By anyone").mark(Mark::Icon(LuBot));

    let pick_kind = move |click| {
        let kinds = KINDS.map(|(kind, label)| Item::new(kind.to_owned(), label));
        let picker = Picker::new("Kind", kinds.into());
        pick("type", picker.current(filter.get_untracked().kind), click);
    };
    let pick_task = move |click| {
        let tasks = Picker::tasks("Task", store).filter_map(|task| Some(task.identifier));
        pick("task", tasks.first(any_task()), click);
    };
    let pick_agent = move |click| {
        let agents = Picker::people("Agent", store, Some(SubjectType::Agent))
            .filter_map(|agent| Some(agent.id()));
        pick("agent", agents.first(anyone()), click);
    };

    let kind = move || {
        let chosen = KINDS.iter().find(|(kind, _)| *kind == filter.read().kind);
        chosen.map_or_else(|| filter.get().kind, |(_, label)| (*label).into())
    };
    let task = move || {
        let named = filter.get().task;
        let item = if named.is_empty() {
            any_task()
        } else {
            Item {
                label: named,
                ..any_task()
            }
        };
        view! { <ItemLabel item=item.map(drop) /> }
    };
    let agent = move || {
        let item = match filter.read().agent_id.map(Subject::Agent) {
            Some(agent) => Item::new((), store.name(&agent)).mark(Mark::Avatar(agent)),
            None => anyone().map(drop),
        };
        view! { <ItemLabel item /> }
    };
    view! {
        <div role="search" class="flex flex-wrap gap-1.5 border-b px-4 py-2 md:px-5">
            <PickerButton label="Kind" class="chip" on:click=pick_kind>
                <Icon glyph=LuShapes class="text-soft" />
                {kind}
            </PickerButton>
            <PickerButton label="Task" class="chip" on:click=pick_task>
                {task}
            </PickerButton>
            <PickerButton label="Agent" class="chip" on:click=pick_agent>
                {agent}
            </PickerButton>
        </div>
    }
}
