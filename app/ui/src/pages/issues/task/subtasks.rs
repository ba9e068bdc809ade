//! The tasks directly under a task.

use icondata_lu::LuPlus;
use leptos::prelude::*;

use super::loading::OpenTask;
use crate::components::task_rows::TaskRows;
use crate::components::{Button, Icon, Section};
use crate::data::part;
use crate::new_task::{Preset, use_new_task};
use crate::store::use_store;

pub fn use_add_subtask(task: OpenTask) -> Callback<()> {
    let new_task = use_new_task();
    Callback::new(move |()| {
        new_task.open(Preset {
            parent_id: Some(task.id),
            ..Preset::default()
        });
    })
}

/// What a task without subtasks has in place of the section.
#[component]
pub fn FirstSubtask(task: OpenTask) -> impl IntoView {
    let has_none = part(task.sections, |sections| sections.subtasks.is_empty());
    view! {
        <Show when=move || has_none.get()>
            <AddButton task class="quiet small -m-2 justify-self-start" />
        </Show>
    }
}

#[component]
fn AddButton(task: OpenTask, class: &'static str) -> impl IntoView {
    let store = use_store();
    let add = use_add_subtask(task);
    view! {
        <Show when=move || store.may_write()>
            <Button class on:click=move |_| add.run(())>
                <Icon glyph=LuPlus class="size-3.5" />
                "Add subtask"
            </Button>
        </Show>
    }
}

#[component]
pub fn Subtasks(task: OpenTask) -> impl IntoView {
    let store = use_store();
    let tasks = part(task.sections, |sections| sections.subtasks.clone());
    let has_more = part(task.sections, |sections| sections.has_more_subtasks);

    let progress = move || {
        let tasks = tasks.get();
        let held = tasks.iter().filter_map(|task| store.task(task.id));
        let finished = held.filter(|task| task.status.is_closed()).count();
        (!has_more.get()).then(|| format!("{finished} of {} finished", tasks.len()))
    };
    let actions = move || {
        view! {
            <span class="hint">{progress}</span>
            <AddButton task class="quiet small -mr-2" />
        }
    };
    let all = move || format!("{}?parent={}", store.path("issues"), task.identifier());
    view! {
        <Show when=move || !tasks.read().is_empty()>
            <Section title="Subtasks" actions>
                <TaskRows tasks />
                <Show when=move || has_more.get()>
                    <a class="button small justify-self-start" href=all>
                        "Show all"
                    </a>
                </Show>
            </Section>
        </Show>
    }
}
