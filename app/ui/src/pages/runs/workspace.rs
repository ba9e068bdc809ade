//! The folder that a run worked in.

use foldback_api::update_execution_workspace;
use foldback_model::runs::{ExecutionWorkspace, UpdateWorkspace, WorkspaceStatus};
use icondata_lu::LuArchive;
use leptos::prelude::*;

use super::page::RunData;
use crate::components::{ActionButton, Icon, Section};
use crate::data::{Query, use_command};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

#[component]
pub(super) fn Workspace(workspace: ExecutionWorkspace, query: Query<RunData>) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let id = workspace.id;
    let question = Question::new(format!("Archive the workspace of {}?", workspace.name), "Archive")
        .text("Its files are deleted, with any commits that were not pushed, and the next run starts afresh. This cannot be undone.")
        .dangerous();
    let action = use_command(move |_| {
        let question = question.clone();
        async move {
            if !overlays.confirm(question).await {
                return Ok(());
            }
            let update = UpdateWorkspace {
                status: Some(WorkspaceStatus::Archived),
                ..UpdateWorkspace::of(id)
            };
            update_execution_workspace(update).await?;
            query.refresh().await;
            Ok(())
        }
    });
    let is_active = workspace.status == WorkspaceStatus::Active;
    let place = if is_active {
        workspace.cwd
    } else {
        "Archived. Its files are gone.".into()
    };
    view! {
        <Section title="Workspace">
            <p class="hint wrap-anywhere" class:font-mono=is_active>
                {place}
            </p>
            <Show when=move || is_active && store.may_write()>
                <ActionButton action class="small justify-self-start">
                    <Icon glyph=LuArchive class="size-3.5" />
                    "Archive workspace"
                </ActionButton>
            </Show>
        </Section>
    }
}
