//! A routine's past firings, newest first.

use foldback_model::issues::IssueEdge;
use foldback_model::routines::{Firing, FiringSource, FiringStatus};
use foldback_model::{Choice, Subject};
use leptos::prelude::*;

use super::Page;
use crate::components::{Ago, Pager, PrivateBadge, Rows, Section, StatusIcon};
use crate::data::part;
use crate::pages::routines::words::outcome_badge;
use crate::store::{AppStore, use_store};

#[component]
pub(super) fn Firings(page: Page) -> impl IntoView {
    let store = use_store();
    let firings = part(page.data, |data| data.firings.clone());
    let row = move |firing: Signal<Firing>| {
        view! { <li class="row flex-wrap gap-y-1 py-2">{move || line(store, firing.get())}</li> }
    };
    view! {
        <Section title="Firings">
            <ul class="rows">
                <Rows each=firings key=|firing| firing.id children=row />
            </ul>
            <Show when=move || firings.read().is_empty()>
                <p class="notice plain">"No firings yet."</p>
            </Show>
            <Pager has_more=part(page.data, |data| data.has_more) />
        </Section>
    }
}

fn cause(store: AppStore, firing: &Firing) -> String {
    if firing.source == FiringSource::Manual {
        let person = Subject::User(firing.responsible_user_id.clone());
        return format!("By {}", store.name(&person));
    }
    let trigger = firing.trigger.as_ref();
    let label = trigger.and_then(|trigger| trigger.label.clone());
    label.unwrap_or_else(|| firing.source.label().into())
}

fn line(store: AppStore, firing: Firing) -> AnyView {
    let cause = cause(store, &firing);
    let time = firing.scheduled_for.unwrap_or(firing.triggered_at);
    let reason_class = if firing.status == FiringStatus::Failed {
        "basis-full text-bad wrap-anywhere"
    } else {
        "hint basis-full wrap-anywhere"
    };
    let reason = firing.failure_reason;
    view! {
        {outcome_badge(firing.status)}
        {firing.linked_issue.map(task_link)}
        <span class="hint ml-auto flex max-w-1/2 min-w-0 gap-3">
            <span class="truncate">{cause}</span>
            <Ago time />
        </span>
        {reason.map(|reason| view! { <p class=reason_class>{reason}</p> })}
    }
    .into_any()
}

fn task_link(task: IssueEdge) -> AnyView {
    let href = format!("/issues/{}", task.identifier);
    let status = task.status;
    let is_private = task.visibility.is_private();
    view! {
        <a
            class="flex min-w-0 items-center gap-2 hover:underline max-sm:order-last max-sm:min-h-9 max-sm:basis-full sm:flex-1"
            href=href
        >
            <StatusIcon status />
            <span class="shrink-0 text-soft">{task.identifier}</span>
            <span class="truncate">{task.title}</span>
            {is_private.then(|| view! { <PrivateBadge compact=true /> })}
        </a>
    }
    .into_any()
}
