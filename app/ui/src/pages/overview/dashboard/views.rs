//! The saved views, each with its count and its latest tasks.

use foldback_api::list_status_cards;
use foldback_model::Subject;
use foldback_model::companies::GetCompany;
use foldback_model::issues::IssueEdge;
use foldback_model::status_cards::StatusCard;
use icondata_lu::LuLayers;
use leptos::prelude::*;

use super::panel::{Panel, TaskLine};
use crate::components::{Rows, Section};
use crate::data::{Change, Entity, Loaded, part, use_query};
use crate::store::use_store;
use crate::wording::counted;

#[component]
pub(super) fn ViewsSection() -> impl IntoView {
    let store = use_store();
    let query = use_query(
        || (),
        |shell, ()| {
            list_status_cards(GetCompany {
                company_id: shell.company.id,
            })
        },
    )
    .refresh_on(|change, views| changes_views(change, views));
    let content = move |views: Signal<Vec<StatusCard>>| {
        let tasks = store.path("issues");
        view! {
            <Section title="Saved views">
                <div
                    class="grid grid-cols-1 gap-4 lg:grid-cols-2"
                    hidden=move || views.read().is_empty()
                >
                    <Rows
                        each=views
                        key=|saved| saved.id
                        children=|saved| view! { <SavedView saved /> }
                    />
                </div>
                <p class="notice plain" hidden=move || !views.read().is_empty()>
                    "Filter "
                    <a class="link" href=tasks>
                        "the task list"
                    </a>
                    " and save it as a view, to follow it here."
                </p>
            </Section>
        }
    };
    view! { <Loaded query inline=true children=content /> }
}

fn changes_views(change: &Change, views: &[StatusCard]) -> bool {
    match change.entity() {
        Some(Entity::View(_)) => true,
        Some(Entity::Task(_)) if change.changes_task_row() => !views.is_empty(),
        // A comment or a document can bring a task into a view only by its words or by its time.
        Some(Entity::Task(_)) => {
            let mut queries = views.iter().flat_map(|saved| &saved.queries);
            queries.any(|query| query.q.is_some() || query.updated_since.is_some())
        }
        _ => false,
    }
}

#[component]
fn SavedView(saved: Signal<StatusCard>) -> impl IntoView {
    let store = use_store();
    let tasks = part(saved, |saved| saved.issues.clone());
    let row = |task: Signal<IssueEdge>| view! { <TaskLine task /> };
    let audience = Signal::derive(move || {
        let saved = saved.read();
        let maker = Subject::User(saved.responsible_user_id.clone());
        if !saved.shared {
            "Only you see it".to_owned()
        } else if maker == store.me() {
            "You share it".to_owned()
        } else {
            format!("{} shares it", store.name(&maker))
        }
    });
    view! {
        <Panel
            title=part(saved, |saved| saved.title.clone())
            glyph=LuLayers
            note=audience
            count=part(saved, |saved| counted(saved.watched_issue_count, "task", "tasks"))
            href=untrack(|| store.view_path(saved.read().id))
            is_empty=part(tasks, Vec::is_empty)
            when_empty="No task that you can read matches."
        >
            <Rows each=tasks key=|task| task.id children=row />
        </Panel>
    }
}
