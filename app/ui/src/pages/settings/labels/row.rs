//! One label, with the count of its tasks and what may be done to it.

use foldback_api::delete_label;
use foldback_model::RecordPath;
use foldback_model::labels::LabelUsage;
use icondata_lu::{LuPencil, LuTrash2};
use leptos::prelude::*;

use super::Labels;
use super::edit::EditLabel;
use crate::components::tracking::LabelDot;
use crate::components::{Dialog, Menu, MenuItem};
use crate::data::{part, use_command};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;
use crate::wording::counted;

#[component]
pub(super) fn LabelRow(query: Labels, usage: Signal<LabelUsage>) -> impl IntoView {
    let store = use_store();
    let id = usage.read_untracked().label.id;
    let color = part(usage, |usage| usage.label.color.clone());
    view! {
        <li class="row min-h-11">
            {move || view! { <LabelDot color=color.get() /> }}
            <span class="min-w-0 grow font-medium wrap-anywhere">
                {move || usage.read().label.name.clone()}
            </span>
            <a
                class="button quiet small tabular-nums"
                href=store.path(&format!("issues?label={id}&status=all"))
            >
                {move || counted(usage.read().task_count, "task", "tasks")}
            </a> <div class="flex w-7 shrink-0 justify-end max-md:w-9">
                <Show when=move || usage.read().can_manage>
                    <Actions query usage />
                </Show>
            </div>
        </li>
    }
}

#[component]
fn Actions(query: Labels, usage: Signal<LabelUsage>) -> impl IntoView {
    let overlays = use_overlays();
    let label = part(usage, |usage| usage.label.clone());
    let id = label.read_untracked().id;
    let is_editing = RwSignal::new(false);
    let close = Callback::new(move |()| _ = is_editing.try_set(false));
    let delete = use_command(move |_| {
        let question = delete_question(&usage.read());
        async move {
            if overlays.confirm(question).await {
                delete_label(RecordPath { id }).await?;
                query.refresh().await;
            }
            Ok(())
        }
    });
    // A menu's name is fixed, so a new name makes a new menu.
    let name = part(label, |label| label.name.clone());
    let menu = move || {
        view! {
            <Menu label=format!("Actions for {}", name.get())>
                <MenuItem glyph=LuPencil on:click=move |_| is_editing.set(true)>
                    "Edit label"
                </MenuItem>
                <hr />
                <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                    "Delete label"
                </MenuItem>
            </Menu>
        }
    };
    view! {
        {menu}
        <Dialog open=is_editing on_close=close title="Edit label">
            <EditLabel query label close />
        </Dialog>
    }
}

/// It reads the same whether or not hidden tasks have the label.
fn delete_question(usage: &LabelUsage) -> Question {
    let tasks = counted(usage.task_count, "task", "tasks");
    Question::new(format!("Delete {}?", usage.label.name), "Delete")
        .text(format!(
            "It is on {tasks} that you can read. It comes off every task, private ones too. This cannot be undone."
        ))
        .dangerous()
}
