//! A project's page: what it is for, how far it has come, and its tasks.

use chrono::Utc;
use foldback_api::{delete_project, get_project_progress, update_project};
use foldback_model::overview::ProjectProgress;
use foldback_model::projects::{Project, ProjectPath, UpdateProject};
use foldback_model::{KeyRef, Moment, ProjectId};
use icondata_lu::{LuArchive, LuPencil, LuPlus, LuTrash2};
use leptos::prelude::*;

use super::edit::EditProject;
use super::properties::{ProgressSummary, Properties};
use super::repository::RepositoryButton;
use crate::address::{use_navigator, use_segment};
use crate::components::sharing::ProjectSharing;
use crate::components::{Button, Crumb, Icon, Menu, MenuItem, PageHeader};
use crate::data::{Loaded, Query, part, use_command, use_query};
use crate::new_task::{Preset, use_new_task};
use crate::overlays::{Question, use_overlays};
use crate::pages::issues::list::TaskBrowser;
use crate::shell::use_write_shortcut;
use crate::store::use_store;

#[component]
pub fn ProjectPage() -> impl IntoView {
    let reference = use_segment::<KeyRef>("id", "Project");
    // The address may hold the project's name, which can change while the page is open.
    let shown_id = ArcStoredValue::new(None::<ProjectId>);
    let id_to_load = shown_id.clone();
    let query = use_query(
        || (),
        move |_, ()| {
            let reference = match id_to_load.get_value() {
                Some(id) => Ok(KeyRef::from(id)),
                None => reference.clone(),
            };
            async move {
                let id = reference?;
                get_project_progress(ProjectPath {
                    id,
                    company_id: None,
                })
                .await
            }
        },
    )
    .refresh_on(|change, _| super::changes_progress(change));

    // Where the address holds the id, the tasks load beside the project, and show once it has.
    let id_in_address = use_segment::<ProjectId>("id", "Project").ok();
    let early_tasks = id_in_address.map(|project| {
        view! {
            <div class="hidden peer-[header]:block">
                <TaskBrowser project />
            </div>
        }
    });
    let content = move |data: Signal<ProjectProgress>| {
        let project = data.read_untracked().project.id;
        shown_id.set_value(Some(project));
        view! {
            <About data query />
            {id_in_address.is_none().then(|| view! { <TaskBrowser project /> })}
        }
    };
    view! {
        <Loaded query children=content />
        {early_tasks}
    }
}

#[component]
fn About(data: Signal<ProjectProgress>, query: Query<ProjectProgress>) -> impl IntoView {
    let store = use_store();
    let new_task = use_new_task();
    let project = part(data, |data| data.project.clone());
    let id = project.read_untracked().id;
    let is_editing = RwSignal::new(false);
    let add_task = move || {
        new_task.open(Preset {
            project_id: Some(id),
            ..Preset::default()
        });
    };
    use_write_shortcut("c", add_task);
    use_write_shortcut("e", move || is_editing.set(true));

    let before = move || view! { <Crumb href=store.path("projects")>"Projects"</Crumb> };
    let description = move || {
        let text = project.get().description?;
        Some(
            view! { <p class="max-w-3xl leading-relaxed whitespace-pre-line wrap-anywhere">{text}</p> },
        )
    };
    view! {
        <PageHeader title=part(project, |project| project.name.clone()) before>
            <Show when=move || project.read().archived_at.is_some()>
                <span class="badge">"Archived"</span>
            </Show>
            <ProjectSharing id />
            <Show when=move || store.may_write()>
                <Actions data query is_editing />
                <Button class="primary" on:click=move |_| add_task()>
                    <Icon glyph=LuPlus />
                    <span class="max-sm:sr-only">"New task"</span>
                </Button>
            </Show>
        </PageHeader>
        <header class="peer flex flex-wrap items-start gap-x-12 gap-y-4 border-b px-4 py-4 md:px-5">
            <div class="grid min-w-0 flex-1 basis-80 grid-cols-1 gap-3">
                {description} <Properties project query is_editing>
                    <RepositoryButton data />
                </Properties>
            </div>
            <ProgressSummary progress=part(data, |data| data.progress.clone()) />
        </header>
        <EditProject project query is_editing />
    }
}

#[component]
fn Actions(
    data: Signal<ProjectProgress>,
    query: Query<ProjectProgress>,
    is_editing: RwSignal<bool>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let navigator = use_navigator();
    let is_archived = move || data.read().project.archived_at.is_some();
    let may_retire = move || data.with(|data| data.can_manage && !data.project.is_personal());
    let archive = use_command(move |_| {
        let archived_at = if is_archived() {
            None
        } else {
            Some(Utc::now())
        };
        let update = UpdateProject {
            archived_at: archived_at.map(Moment).into(),
            ..UpdateProject::of(data.read().project.id)
        };
        async move {
            let show = move |data: &mut ProjectProgress| data.project.archived_at = archived_at;
            query.optimistic(show, update_project(update)).await?;
            store.reload_shell().await
        }
    });
    let delete = use_command(move |_| {
        let Project { id, name, .. } = data.get().project;
        async move {
            let question =
                Question::new(format!("Delete {name}?"), "Delete").text("This cannot be undone.");
            if overlays.confirm(question.dangerous()).await {
                delete_project(id.into()).await?;
                navigator.go(&store.path("projects"));
                store.reload_shell().await?;
            }
            Ok(())
        }
    });
    view! {
        <Menu label="Project actions">
            <MenuItem glyph=LuPencil on:click=move |_| is_editing.set(true)>
                "Edit project"
            </MenuItem>
            <Show when=may_retire>
                <MenuItem glyph=LuArchive on:click=move |_| archive.run()>
                    {move || if is_archived() { "Unarchive" } else { "Archive" }}
                </MenuItem>
                <hr />
                <MenuItem glyph=LuTrash2 danger=true on:click=move |_| delete.run()>
                    "Delete project"
                </MenuItem>
            </Show>
        </Menu>
    }
}
