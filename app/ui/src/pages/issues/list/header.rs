//! The bar at the top of the page, and the buttons that start a task.

use foldback_model::Choice;
use foldback_model::issues::{Due, IssueStatus};
use foldback_model::task_list::SavedView;
use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::address::{ME, parse_subject};
use super::filters::Filter;
use super::saved_views::ViewControls;
use super::state::TaskList;
use crate::components::{Button, Icon, IconButton, PageHeader};
use crate::new_task::{Preset, use_new_task};
use crate::shell::use_write_shortcut;
use crate::wording::counted;

#[component]
pub fn Header(list: TaskList, view: Signal<Option<SavedView>>) -> impl IntoView {
    let new_task = use_new_task();
    use_write_shortcut("c", move || new_task.open(list.preset()));
    let title = Memo::new(move |_| match view.get() {
        Some(view) => view.title,
        None if list.address.values(Filter::Assignee) == [ME] => "My tasks".into(),
        None => "Tasks".into(),
    });
    view! {
        <PageHeader title>
            <span class="px-1 text-soft tabular-nums">
                {move || counted(list.arranged.read().total(), "task", "tasks")}
            </span>
            <ViewControls view />
            <Show when=move || list.store.may_write()>
                <Button class="primary" on:click=move |_| new_task.open(list.preset())>
                    <Icon glyph=LuPlus />
                    "New task"
                </Button>
            </Show>
        </PageHeader>
    }
}

/// Starts a task in a group or a column.
#[component]
pub fn AddButton(list: TaskList, status: IssueStatus) -> impl IntoView {
    let new_task = use_new_task();
    let open = move |_| {
        new_task.open(Preset {
            status: Some(status),
            ..list.preset()
        });
    };
    view! {
        <Show when=move || list.store.may_write() && !status.is_closed()>
            <IconButton glyph=LuPlus label=format!("Add to {}", status.label()) on:click=open />
        </Show>
    }
}

impl TaskList {
    /// A new task takes the value of each filter that has just one, so that it shows in the list.
    fn preset(self) -> Preset {
        let only = |filter| match untrack(|| self.address.values(filter)).as_slice() {
            [value] => value.clone(),
            _ => String::new(),
        };
        let assignee = only(Filter::Assignee);
        let is_due_today = only(Filter::Due) == Due::Today.as_str();
        Preset {
            label_ids: Vec::from_iter(only(Filter::Label).parse().ok()),
            goal_id: only(Filter::Goal).parse().ok(),
            due_date: is_due_today.then(|| untrack(|| self.store.today())),
            project_id: self.address.project.or(only(Filter::Project).parse().ok()),
            priority: only(Filter::Priority).parse().ok(),
            assignee: if assignee == ME {
                Some(self.store.me())
            } else {
                parse_subject(&assignee)
            },
            ..Preset::default()
        }
    }
}
