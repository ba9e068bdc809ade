//! The dashboard. It leads with the work, and follows with saved views, charts and the latest changes. Each part has a
//! query of its own, so that a change reloads only the parts that it can affect.

mod panel;
mod trends;
mod views;
mod work;

use foldback_api::{get_overview, list_activity};
use foldback_model::Limit;
use foldback_model::companies::GetCompany;
use foldback_model::overview::{Activity, DatedTask, ListActivity, Overview};
use leptos::prelude::*;

use self::trends::TrendsSection;
use self::views::ViewsSection;
use self::work::Work;
use crate::components::activity::{ActivityRows, with_arrivals};
use crate::components::{PageBody, PageHeader, Section};
use crate::data::{Change, Loaded, use_query};
use crate::pages::inbox::changes_waiting;
use crate::store::use_store;

const LATEST_CHANGES: u8 = 8;

shows!(Overview: attention, runs, tasks_of_runs, under_way, finished, stalled);
shows!(DatedTask: issue);

#[component]
pub fn DashboardPage() -> impl IntoView {
    let query = use_query(
        || (),
        |shell, ()| {
            get_overview(GetCompany {
                company_id: shell.company.id,
            })
        },
    )
    .refresh_on(changes_overview);
    // The socket says nothing when a hidden run starts or ends, or when a task stalls or an unlisted one is deleted.
    let store = use_store();
    Effect::watch(
        move || store.track_minutes(),
        move |(), _, _| query.refresh_soon(),
        false,
    );
    let lead = |overview| {
        view! {
            <PageHeader title="Dashboard" />
            <PageBody class="wide peer pb-0">
                <Work overview />
            </PageBody>
        }
    };
    // The other parts load at the same time, and show once the first has.
    view! {
        <Loaded query children=lead />
        <PageBody class="wide hidden peer-[.page-body]:grid">
            <ViewsSection />
            <TrendsSection />
            <LatestChanges />
        </PageBody>
    }
}

fn changes_overview(change: &Change, overview: &Overview) -> bool {
    // Even a comment ends a task's silence.
    let mut stalled = overview.stalled.iter();
    let stirs_a_stalled_task = stalled.any(|task| change.task_id() == Some(task.issue.id));
    stirs_a_stalled_task || changes_waiting(change) || matches!(change, Change::Run { .. })
}

#[component]
fn LatestChanges() -> impl IntoView {
    let store = use_store();
    let query = use_query(
        || (),
        |shell, ()| {
            list_activity(ListActivity {
                limit: Some(Limit::clamped(LATEST_CHANGES.into())),
                ..ListActivity::of(shell.company.id)
            })
        },
    );
    let content = move |loaded: Signal<Vec<Activity>>| {
        let feed = with_arrivals(loaded, LATEST_CHANGES.into(), |_| true);
        let actions = move || {
            view! {
                <a class="button quiet small" href=store.path("activity")>
                    "All activity"
                </a>
            }
        };
        view! {
            <Section title="Latest changes" actions>
                <ActivityRows feed />
            </Section>
        }
    };
    view! { <Loaded query inline=true children=content /> }
}
