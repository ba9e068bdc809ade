//! Pausing or cancelling a task with everything under it, after a look at what that reaches.

use foldback_api::{create_tree_hold, preview_tree_control};
use foldback_model::holds::{CreateTreeHold, HoldMode, PauseHold, PreviewTreeControl};
use foldback_model::issues::IssueEdge;
use foldback_model::{ApiResult, Choice, IssueId};
use icondata_lu::LuCirclePause;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::loading::OpenTask;
use crate::components::task_rows::EdgeRows;
use crate::components::{Button, Dialog, Field, Form, FormError, Icon, SubmitButton, TextInput};
use crate::data::{Loaded, part, use_query, use_save};
use crate::lazy::on_demand;
use crate::store::use_store;
use crate::wording::counted;

const TASKS_SHOWN: usize = 10;

#[component]
pub fn PauseNotice(task: OpenTask, tree_dialog: RwSignal<Option<HoldMode>>) -> impl IntoView {
    let store = use_store();
    let pause = part(task.sections, |sections| {
        sections.detail.tree_control.active_pause_hold.clone()
    });
    let notice = move |pause: PauseHold| {
        let origin = if pause.is_root {
            "Paused"
        } else {
            "Paused with the work above it"
        };
        let reason = pause
            .reason
            .map(|reason| format!(" Reason: {reason}"))
            .unwrap_or_default();
        let resume = store.may_write().then(|| {
            view! {
                <Button class="small" on:click=move |_| tree_dialog.set(Some(HoldMode::Resume))>
                    "Resume"
                </Button>
            }
        });
        view! {
            <div class="notice plain mb-2 flex items-center gap-2.5">
                <Icon glyph=LuCirclePause />
                <p role="note" class="min-w-0 grow text-ink">
                    {format!("{origin}. No agent starts on it.{reason}")}
                </p>
                {resume}
            </div>
        }
    };
    move || pause.get().map(notice)
}

#[component]
pub fn TreeDialog(task: OpenTask, mode: RwSignal<Option<HoldMode>>) -> impl IntoView {
    let close = Callback::new(move |()| _ = mode.try_set(None));
    let title = Signal::derive(move || {
        let verb = mode.get().map(Choice::label).unwrap_or_default();
        format!("{verb} with subtasks")
    });
    view! {
        <Dialog open=Signal::derive(move || mode.read().is_some()) on_close=close title>
            {mode.get_untracked().map(|mode| tree_form(task, mode, close))}
        </Dialog>
    }
}

on_demand!(
    fn tree_form(task: OpenTask, mode: HoldMode, close: Callback<()>) {
        view! { <TreeForm task mode close /> }
    }
);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Reach {
    count: usize,
    first_tasks: Vec<IssueEdge>,
    /// Why it would change nothing.
    warning: Option<String>,
}

shows!(Reach: first_tasks);

async fn load_reach(id: IssueId, mode: HoldMode) -> ApiResult<Reach> {
    let preview = preview_tree_control(PreviewTreeControl {
        id: id.into(),
        mode,
    })
    .await?;
    let affected = preview.issues.into_iter().filter(|task| !task.skipped);
    Ok(Reach {
        count: preview.totals.affected_issues,
        first_tasks: affected.take(TASKS_SHOWN).map(|task| task.issue).collect(),
        warning: preview
            .warnings
            .into_iter()
            .next()
            .map(|warning| warning.message),
    })
}

fn consequence(mode: HoldMode) -> &'static str {
    match mode {
        HoldMode::Pause => "Agents stop working on these until you resume.",
        HoldMode::Resume => "Agents may work on these again.",
        HoldMode::Cancel => {
            "These are cancelled, and agents stop working on them. Restore brings them back."
        }
        HoldMode::Restore => {
            "These get back their status. Those that were in progress go to To do."
        }
    }
}

#[component]
fn TreeForm(task: OpenTask, mode: HoldMode, close: Callback<()>) -> impl IntoView {
    let id = task.id;
    let query = use_query(|| (), move |_, ()| load_reach(id, mode));
    let why = Field::new("Why");
    let save = use_save(move |idempotency_key| {
        let reason = why.optional();
        async move {
            let hold = CreateTreeHold {
                id: id.into(),
                mode,
                reason: reason?,
                idempotency_key,
            };
            create_tree_hold(hold).await?;
            close.try_run(());
            task.refresh().await;
            Ok(())
        }
    });
    let form = move |reach: Signal<Reach>| {
        let count = part(reach, |reach| reach.count);
        let nothing = move || {
            let warning = reach
                .get()
                .warning
                .unwrap_or_else(|| "No task would change.".into());
            view! { <p class="notice plain">{warning}</p> }
        };
        let others = move || {
            let left_out = count.get().saturating_sub(TASKS_SHOWN);
            (left_out > 0).then(|| view! { <p class="hint">{format!("And {left_out} more.")}</p> })
        };
        let verb = move || {
            format!(
                "{} {}",
                mode.label(),
                counted(count.get() as i64, "task", "tasks")
            )
        };
        view! {
            <Show when=move || count.get() != 0 fallback=nothing>
                <Form save>
                    <p class="text-soft">
                        {consequence(mode)} " It reaches only the tasks that you can read."
                    </p>
                    <EdgeRows tasks=part(reach, |reach| reach.first_tasks.clone()) />
                    {others}
                    <TextInput field=why placeholder="Optional" optional=true autofocus=true />
                    <FormError save />
                    <div class="form-buttons">
                        <Button on:click=move |_| close.run(())>"Go back"</Button>
                        <SubmitButton save>{verb}</SubmitButton>
                    </div>
                </Form>
            </Show>
        }
    };
    view! { <Loaded query inline=true children=form /> }
}
