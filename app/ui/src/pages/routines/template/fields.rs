//! The fields of a routine's task, which look and read as those of a new task do.

use std::convert::identity;

use foldback_api::get_issue;
use foldback_model::issues::{GetIssue, Issue, Priority, Visibility};
use foldback_model::routines::{CatchUpPolicy, ConcurrencyPolicy};
use foldback_model::{
    AgentId, ApiResult, Choice, GoalId, IssueId, ProjectId, Subject, SubjectType,
};
use icondata_lu::{LuBot, LuBox, LuBuilding2, LuCornerLeftUp, LuLock, LuTarget};
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::form::TemplateForm;
use crate::components::task_edits::priority_items;
use crate::components::{Icon, ItemLabel, PickerButton, Select, TextInput};
use crate::data::{Query, use_query};
use crate::dom;
use crate::editor::MarkdownEditor;
use crate::overlays::{Item, Mark, Picker, use_overlays};
use crate::store::{AppStore, use_store};

#[component]
pub fn TemplateFields(
    form: TemplateForm,
    /// Whether the project, the parent and the visibility are someone else's to change.
    #[prop(optional)]
    fixed_place: bool,
    /// Whether the agent is too.
    #[prop(optional)]
    fixed_agent: bool,
) -> impl IntoView {
    let store = use_store();
    let parent = use_query(move || form.parent_id.get(), |_, id| load_parent(id));
    let names_private_work = Memo::new(move |_| {
        let parent = parent.get().flatten();
        let project = form.project_id.get().and_then(|id| store.project(id));
        parent.is_some_and(|task| task.visibility.is_private())
            || project.is_some_and(|project| project.visibility.is_private())
    });
    Effect::new(move || {
        let must_turn = names_private_work.get() && !form.visibility.get().is_private();
        if must_turn && !fixed_place {
            form.visibility.set(Visibility::Private);
        }
    });

    let agent = Chip {
        label: "Agent",
        shown: Box::new(move |id| agent_item(store, id)),
        picker: Box::new(move || {
            let agents = Picker::people("Agent", store, Some(SubjectType::Agent));
            let agents = agents.filter_map(|agent| Some(agent.agent_id()));
            agents.first(agent_item(store, None))
        }),
    };
    let priority = Chip::<Priority> {
        label: "Priority",
        shown: Box::new(|now| Item::new(now, now.label()).mark(Mark::Priority(now))),
        picker: Box::new(|| Picker::new("Priority", priority_items(identity))),
    };
    let project = Chip {
        label: "Project",
        shown: Box::new(move |id| project_item(store, form, id)),
        picker: Box::new(move || {
            let projects = Picker::projects("Project", store).filter_map(|id| Some(Some(id)));
            projects.first(project_item(store, form, None))
        }),
    };
    let parent = Chip {
        label: "Parent",
        shown: Box::new(move |id| parent_item(parent, id)),
        picker: Box::new(move || {
            let tasks = Picker::tasks("Parent", store).filter_map(|task| Some(Some(task.id)));
            tasks.first(parent_item(parent, None))
        }),
    };
    let goal = Chip {
        label: "Goal",
        shown: Box::new(move |id| goal_item(store, id)),
        picker: Box::new(move || {
            let goals = Picker::goals("Goal", store).filter_map(|id| Some(Some(id)));
            goals.first(goal_item(store, None))
        }),
    };
    let visibility = Chip {
        label: "Visibility",
        shown: Box::new(visibility_item),
        picker: Box::new(move || {
            let picker = Picker::new("Visibility", vec![visibility_item(Visibility::Private)]);
            if names_private_work.get() {
                picker
            } else {
                picker.first(visibility_item(Visibility::Open))
            }
        }),
    };
    let readers = move || {
        if names_private_work.get() {
            "Its parent or its project is private, so it is too. Whoever reads that will read the routine and its tasks."
        } else {
            "Only its owner will read it. Its tasks will be private too, even from admins."
        }
    };
    view! {
        <div class="grid grid-cols-1 gap-4">
            <TextInput field=form.title placeholder="Write the weekly report" autofocus=true />
            <div class="grid grid-cols-1 gap-1.5">
                <span class="font-medium">{form.description.label}</span>
                <MarkdownEditor
                    label=form.description.label
                    text=form.description.text
                    placeholder="What should the agent do each time?"
                    class="min-h-24"
                />
            </div>
            <div class="flex flex-wrap gap-1.5">
                {agent.view(form.agent_id, fixed_agent)} {priority.view(form.priority, false)}
                {project.view(form.project_id, fixed_place)}
                {parent.view(form.parent_id, fixed_place)} {goal.view(form.goal_id, false)}
                {visibility.view(form.visibility, fixed_place)}
            </div>
            <Show when=move || form.agent_id.get().is_none()>
                <p class="hint">"Without an agent, its tasks wait for someone to take them."</p>
            </Show>
            <Show when=move || form.visibility.get().is_private()>
                <p class="flex gap-2 text-xs text-private">
                    <Icon glyph=LuLock class="mt-px size-3.5" />
                    {readers}
                </p>
            </Show>
        </div>
    }
}

#[component]
pub fn PolicyFields(form: TemplateForm) -> impl IntoView {
    let concurrency = Item::<ConcurrencyPolicy>::all();
    let catch_up = Item::<CatchUpPolicy>::all();
    view! {
        <div class="grid grid-cols-1 gap-4 sm:grid-cols-2">
            <Select
                label="If its last task is unfinished"
                value=form.concurrency
                options=concurrency
            />
            <Select
                label="Times missed while Foldback was off"
                value=form.catch_up
                options=catch_up
            />
        </div>
    }
}

async fn load_parent(id: Option<IssueId>) -> ApiResult<Option<Issue>> {
    match id {
        Some(id) => Ok(Some(get_issue(GetIssue::of(id.into())).await?.issue)),
        None => Ok(None),
    }
}

struct Chip<T> {
    label: &'static str,
    shown: Box<dyn Fn(T) -> Item<T> + Send + Sync>,
    picker: Box<dyn Fn() -> Picker<T> + Send + Sync>,
}

impl<T: Clone + PartialEq + Send + Sync + 'static> Chip<T> {
    fn view(self, value: RwSignal<T>, disabled: bool) -> AnyView {
        let Self {
            label,
            shown,
            picker,
        } = self;
        let overlays = use_overlays();
        let item = Memo::new(move |_| shown(value.get()).map(drop));
        let open = move |click: MouseEvent| {
            let picker = untrack(|| picker().current(value.get()));
            let choice = picker.pick(overlays, dom::pressed(&click));
            spawn_local(async move {
                if let Some(choice) = choice.await {
                    value.try_set(choice);
                }
            });
        };
        view! {
            <PickerButton label class="chip" disabled on:click=open>
                {move || view! { <ItemLabel item=item.get() /> }}
            </PickerButton>
        }
        .into_any()
    }
}

fn agent_item(store: AppStore, id: Option<AgentId>) -> Item<Option<AgentId>> {
    match id.map(Subject::Agent) {
        Some(agent) => Item::new(id, store.name(&agent)).mark(Mark::Avatar(agent)),
        None => Item::new(None, "No agent").mark(Mark::Icon(LuBot)),
    }
}

fn project_item(
    store: AppStore,
    form: TemplateForm,
    id: Option<ProjectId>,
) -> Item<Option<ProjectId>> {
    let item = match id.map(|id| store.project(id)) {
        Some(Some(project)) => Item::new(id, project.name).private(project.visibility.is_private()),
        Some(None) => Item::new(id, "Project not available"),
        None if form.parent_id.get().is_some() => Item::new(id, "Parent's project"),
        None => Item::new(id, "No project"),
    };
    item.mark(Mark::Icon(LuBox))
}

fn parent_item(parent: Query<Option<Issue>>, id: Option<IssueId>) -> Item<Option<IssueId>> {
    let item = match parent.get().flatten() {
        _ if id.is_none() => Item::new(id, "No parent"),
        Some(task) if Some(task.id) == id => {
            let name = format!("{} {}", task.identifier, task.title);
            Item::new(id, name).private(task.visibility.is_private())
        }
        _ if parent.error().is_some() => Item::new(id, "Parent not available"),
        _ => Item::new(id, "Parent"),
    };
    item.mark(Mark::Icon(LuCornerLeftUp))
}

fn goal_item(store: AppStore, id: Option<GoalId>) -> Item<Option<GoalId>> {
    let item = match id.map(|id| store.goal(id)) {
        Some(Some(goal)) => Item::new(id, goal.title),
        Some(None) => Item::new(id, "A deleted goal"),
        None => Item::new(id, "No goal"),
    };
    item.mark(Mark::Icon(LuTarget))
}

fn visibility_item(visibility: Visibility) -> Item<Visibility> {
    if visibility.is_private() {
        Item::new(visibility, "Private").mark(Mark::Icon(LuLock))
    } else {
        Item::new(visibility, "Open to the company").mark(Mark::Icon(LuBuilding2))
    }
}
