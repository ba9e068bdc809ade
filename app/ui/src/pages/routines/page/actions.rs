//! What can be done to a routine from its heading.

use foldback_api::{delete_routine, run_routine, update_routine};
use foldback_model::routines::{Firing, FiringStatus, RoutineStatus, RunRoutine, UpdateRoutine};
use foldback_model::{ErrorCode, RecordPath};
use icondata_lu::{LuArchive, LuPause, LuPencil, LuPlay, LuTrash2, LuZap};
use leptos::prelude::*;

use super::Page;
use crate::address::use_navigator;
use crate::components::{ActionButton, Button, Icon, Menu, MenuItem};
use crate::data::{Save, part, use_command};
use crate::overlays::{Overlays, Question, use_overlays};
use crate::store::use_store;

#[component]
pub(super) fn Actions(page: Page, is_editing: RwSignal<bool>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let id = page.id;
    let status = part(page.routine, |routine| routine.status);
    let is_archived = move || status.get() == RoutineStatus::Archived;

    let pause = use_status_command(page, RoutineStatus::Paused);
    let resume = use_status_command(page, RoutineStatus::Active);
    let archive = use_status_command(page, RoutineStatus::Archived);
    let run = use_command(move |idempotency_key| async move {
        let request = RunRoutine {
            idempotency_key,
            ..RunRoutine::of(id)
        };
        announce(overlays, run_routine(request).await?);
        page.query.refresh().await;
        Ok(())
    });
    let delete = use_command(move |_| {
        let question = Question::new(format!("Delete {}?", page.routine.get().title), "Delete")
            .text("Its triggers and the record of its firings go with it. The tasks that it made stay.")
            .dangerous();
        async move {
            if overlays.confirm(question).await {
                delete_routine(RecordPath { id }).await?;
                navigator.go(&store.path("routines"));
            }
            Ok(())
        }
    });
    let switch = move || {
        let (action, glyph, label) = match status.get() {
            RoutineStatus::Active => (pause, LuPause, "Pause"),
            RoutineStatus::Paused => (resume, LuPlay, "Resume"),
            // It comes back paused, so that nothing fires before someone has looked it over.
            RoutineStatus::Archived => (pause, LuArchive, "Unarchive"),
        };
        view! {
            <ActionButton action>
                <Icon glyph class="size-3.5" />
                {label}
            </ActionButton>
        }
    };
    view! {
        <Button on:click=move |_| is_editing.set(true)>
            <Icon glyph=LuPencil class="size-3.5" />
            "Edit"
        </Button>
        {switch}
        <Show when=move || !is_archived()>
            <ActionButton action=run class="primary">
                <Icon glyph=LuZap class="size-3.5" />
                "Run now"
            </ActionButton>
        </Show>
        <Show when=move || !is_archived() || page.can_manage.get()>
            <Menu label="Routine actions">
                <Show when=move || !is_archived()>
                    <MenuItem glyph=LuArchive on:click=move |_| archive.run()>
                        "Archive"
                    </MenuItem>
                </Show>
                <Show when=move || page.can_manage.get()>
                    <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                        "Delete routine"
                    </MenuItem>
                </Show>
            </Menu>
        </Show>
    }
}

fn use_status_command(page: Page, status: RoutineStatus) -> Save {
    use_command(move |_| {
        // Resuming lends it your authority, so that holds only for the routine as you saw it.
        let is_resuming = status == RoutineStatus::Active;
        let update = UpdateRoutine {
            status: Some(status),
            expected_revision: is_resuming.then(|| page.routine.read().revision),
            ..UpdateRoutine::of(page.id)
        };
        async move {
            let saved = update_routine(update).await;
            page.query.refresh().await;
            saved.map(drop)
        }
    })
}

fn announce(overlays: Overlays, firing: Firing) {
    let task = firing.linked_issue.map(|task| task.identifier);
    let task = task.as_deref().unwrap_or("a task");
    match firing.status {
        FiringStatus::IssueCreated | FiringStatus::Completed => {
            overlays.say(format!("Made {task}"))
        }
        FiringStatus::Coalesced => overlays.say(format!("Added to {task}, which is unfinished")),
        FiringStatus::Skipped => overlays.say(format!("Skipped, because {task} is unfinished")),
        FiringStatus::Failed => {
            let reason = firing.failure_reason.unwrap_or_default();
            overlays.report(&ErrorCode::InvalidInput.because(format!("It failed. {reason}")));
        }
    }
}
