//! The projects, each with its progress.

use foldback_api::list_project_progress;
use foldback_model::Subject;
use foldback_model::issues::IssueStatus;
use foldback_model::overview::{Progress, ProjectProgress};
use foldback_model::projects::{ListProjects, Project};
use icondata_lu::{LuArchive, LuBox, LuBoxes, LuUser};
use leptos::prelude::*;

use super::create::NewProject;
use super::properties::status_item;
use crate::components::charts::{ProgressBar, day_label};
use crate::components::{
    Avatar, Empty, Icon, ItemLabel, PageHeader, PageNumber, Pager, PrivateBadge, Rows,
    use_page_number,
};
use crate::data::{Entity, Loaded, part, use_query};
use crate::overlays::{Item, Mark};
use crate::store::use_store;

#[component]
pub fn ProjectListPage() -> impl IntoView {
    let store = use_store();
    let page = use_page_number();
    let query = use_query(
        move || page.get(),
        |shell, page| async move {
            let request = ListProjects {
                include_archived: true,
                limit: page.limit(),
                offset: page.offset(),
                ..ListProjects::of(shell.company.id)
            };
            Ok(PageNumber::cut(list_project_progress(request).await?))
        },
    )
    .refresh_on(|change, _| {
        super::changes_progress(change) || matches!(change.entity(), Some(Entity::Project(_)))
    });
    let content = move |data: Signal<(Vec<ProjectProgress>, bool)>| {
        let projects = part(data, |(projects, _)| {
            let mut projects = projects.clone();
            projects.sort_by_key(|entry| entry.project.archived_at.is_some());
            projects
        });
        view! {
            <PageHeader title="Projects">
                <Show when=move || store.may_write()>
                    <NewProject />
                </Show>
            </PageHeader>
            <ul aria-label="Projects" class="divide-y border-b empty:hidden">
                <Rows each=projects key=|entry| entry.project.id children=project_row />
            </ul>
            <Show when=move || projects.read().is_empty()>
                <Empty glyph=LuBoxes>
                    "No projects yet. A project groups tasks, and a private one decides who reads them."
                </Empty>
            </Show>
            <Pager has_more=part(data, |(_, has_more)| *has_more) back="Previous" forward="Next" />
        }
    };
    view! { <Loaded query children=content /> }
}

pub fn project_row(entry: Signal<ProjectProgress>) -> impl IntoView {
    let href = format!("/projects/{}", entry.read_untracked().project.id);
    view! {
        <li>
            <a class="row min-h-14 flex-wrap gap-x-4 gap-y-2 px-4 py-2.5 md:px-5" href=href>
                {move || line(entry.get())}
            </a>
        </li>
    }
}

fn line(entry: ProjectProgress) -> impl IntoView {
    let project = entry.project;
    let progress = entry.progress;
    let state = state_of(&project);
    let about = if project.is_personal() {
        Some("Your private tasks that have no other project".into())
    } else {
        project.description
    };
    let is_private = project.visibility.is_private();
    let lead = project.lead_agent_id.map(Subject::Agent);
    let share_done = share_done(&progress);
    view! {
        <span class="flex min-w-0 grow basis-full items-center gap-3 lg:basis-0">
            <span class="grid size-7 shrink-0 place-items-center rounded-md border bg-shade text-soft">
                <Icon glyph=LuBox />
            </span>
            <span class="grid min-w-0 grid-cols-1">
                <span class="flex items-center gap-2">
                    <span class="min-w-0 font-medium wrap-anywhere md:truncate">
                        {project.name}
                    </span>
                    {is_private.then(|| view! { <PrivateBadge compact=true /> })}
                </span>
                <span class="hint truncate">{about}</span>
            </span>
        </span>
        <span class="hint flex items-center gap-3 max-lg:hidden">
            {project.target_date.map(|date| format!("Due {}", day_label(date)))}
            {lead.map(|subject| view! { <Avatar subject /> })}
        </span>
        <span class="hint flex w-28 shrink-0 items-center gap-1.5 max-lg:ml-10">
            <ItemLabel item=state />
        </span>
        <span class="flex min-w-0 items-center gap-3 max-lg:flex-1 lg:w-56">
            <span class="min-w-0 grow">
                <ProgressBar progress />
            </span>
            <span class="hint shrink-0 text-right tabular-nums lg:min-w-20">{share_done}</span>
        </span>
    }
}

pub fn share_done(progress: &Progress) -> String {
    match progress.planned() {
        0 => "No tasks".into(),
        planned => format!("{} of {planned} done", progress.count(IssueStatus::Done)),
    }
}

fn state_of(project: &Project) -> Item<()> {
    if project.is_personal() {
        Item::new((), "Yours alone").mark(Mark::Icon(LuUser))
    } else if project.archived_at.is_some() {
        Item::new((), "Archived").mark(Mark::Icon(LuArchive))
    } else {
        status_item(project.status).map(drop)
    }
}
