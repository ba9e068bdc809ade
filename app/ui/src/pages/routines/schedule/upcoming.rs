//! The times at which a schedule will fire.

use foldback_api::preview_schedule;
use foldback_model::routines::{NewSchedule, PreviewSchedule, SchedulePreview};
use foldback_model::{ApiResult, CompanyId, Time};
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};

use super::form::ScheduleForm;
use super::plan::Plan;
use super::zones::{ZonedTime, zone_label};
use crate::components::{Ago, InlineProblem};
use crate::data::use_query;
use crate::store::use_store;
use crate::wording::describe;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Preview {
    asked: NewSchedule,
    answer: SchedulePreview,
}

shows!(Preview);

async fn load(company_id: CompanyId, asked: ApiResult<NewSchedule>) -> ApiResult<Preview> {
    let asked = asked?;
    let request = PreviewSchedule {
        company_id,
        cron_expression: asked.cron_expression.clone(),
        timezone: asked.timezone.clone(),
    };
    let answer = preview_schedule(request).await?;
    Ok(Preview { asked, answer })
}

/// The server works the times out, so they are the ones that it will keep.
#[component]
pub(super) fn Upcoming(form: ScheduleForm) -> impl IntoView {
    let store = use_store();
    let wanted = Memo::new(move |_| form.schedule());
    let query = use_query(
        move || wanted.get(),
        |shell, wanted| load(shell.company.id, wanted),
    );
    let retry = Callback::new(move |()| spawn_local(query.refresh()));
    let is_stale = move || {
        let shown = query.get().map(|preview| preview.asked);
        query.error().is_none() && shown != wanted.get().ok()
    };
    let content = move || match (query.get(), query.error()) {
        (Some(preview), _) => answer(preview.answer),
        (None, Some(error)) if error.status() >= 500 => {
            view! { <InlineProblem error retry /> }.into_any()
        }
        (None, Some(error)) => view! { <p class="text-bad">{describe(&error)}</p> }.into_any(),
        (None, None) => view! { <p class="text-soft">"Working out the next times…"</p> }.into_any(),
    };
    view! {
        <section
            aria-label="Next times"
            aria-live="polite"
            aria-busy=move || (store.hydrated() && is_stale()).to_string()
            class="grid min-h-40 grid-cols-1 content-start gap-2 rounded-lg border bg-shade px-3 py-2.5 aria-busy:text-soft"
        >
            {content}
        </section>
    }
}

fn answer(preview: SchedulePreview) -> AnyView {
    let words = match Plan::of_cron(&preview.cron_expression) {
        Plan::Cron(_) => preview.words,
        plan => plan.to_string(),
    };
    let in_zone = |time: Time| (time, preview.timezone.clone());
    let times = Vec::from_iter(preview.next_times.into_iter().map(in_zone));
    view! {
        <p class="font-medium wrap-anywhere">{words}</p>
        <TimeList times />
    }
    .into_any()
}

/// None unless the times all have one zone.
pub fn shared_zone(times: &[(Time, String)]) -> Option<&str> {
    let (_, first) = times.first()?;
    let is_shared = times.iter().all(|(_, zone)| zone == first);
    is_shared.then_some(first.as_str())
}

/// Each time is shown on the clocks of its zone, which is named if they are not all the same.
#[component]
pub fn TimeList(times: Vec<(Time, String)>) -> impl IntoView {
    let names_zones = shared_zone(&times).is_none();
    let row = |(time, zone): (Time, String)| {
        let name = names_zones.then(|| format!(" {}", zone_label(&zone)));
        view! {
            <li class="flex items-baseline justify-between gap-3">
                <span>
                    <ZonedTime time zone />
                    <span class="hint">{name}</span>
                </span>
                <span class="hint">
                    <Ago time />
                </span>
            </li>
        }
    };
    let rows = times.into_iter().map(row).collect_view();
    view! { <ol class="grid grid-cols-1 gap-1">{rows}</ol> }
}
