//! Asks before a change of access, showing who gains and who loses.

use std::collections::HashMap;

use foldback_api::{preview_access, update_issue};
use foldback_model::issues::UpdateIssue;
use foldback_model::oversight::{AccessChange, Affected};
use foldback_model::overview::DirectoryEntry;
use foldback_model::{ApiResult, SubjectType};
use leptos::prelude::*;

use super::Avatar;
use crate::screen::{Question, Screen, Then};

/// A further step that a question offers, with the preview of the whole change if it is taken.
pub struct Extra {
    pub label: String,
    pub hint: &'static str,
    pub change: AccessChange,
}

pub async fn confirm_change(screen: Screen, question: Question, change: AccessChange) -> bool {
    screen
        .confirm_showing(question, move || change_view(screen, &change))
        .await
}

/// None if the user cancels; otherwise whether they ticked the extra step.
pub async fn confirm_with_extra(
    screen: Screen,
    question: Question,
    change: AccessChange,
    extra: Extra,
) -> Option<bool> {
    let ticked = ArcRwSignal::new(false);
    let answer = ticked.clone();
    let evidence = move || {
        let tick = ticked.clone();
        let ticked = ticked.clone();
        let without = change.clone();
        let with = extra.change.clone();
        view! {
            <label class="mb-4 flex cursor-pointer items-start gap-2.5 border-b pb-4">
                <input
                    type="checkbox"
                    class="mt-1 accent-indigo-600"
                    on:change:target=move |event| tick.set(event.target().checked())
                />
                <span class="grid min-w-0 gap-0.5">
                    <span class="font-medium wrap-anywhere">{extra.label.clone()}</span>
                    <span class="hint">{extra.hint}</span>
                </span>
            </label>
            <div aria-live="polite">
                {move || change_view(screen, if ticked.get() { &with } else { &without })}
            </div>
        }
    };
    let confirmed = screen.confirm_showing(question, evidence).await;
    confirmed.then(|| answer.get_untracked())
}

/// The offer that comes with publishing a task or a project.
pub fn restore_hidden(change: AccessChange) -> Extra {
    Extra {
        label: "Also open the tasks that turned private with it".into(),
        hint: "This opens those that you manage, and those in which nothing was written since.",
        change,
    }
}

fn change_view(screen: Screen, change: &AccessChange) -> AnyView {
    if *change == AccessChange::default() {
        return view! { <p class="text-soft">"Nobody gains or loses a task."</p> }.into_any();
    }
    let directory = screen.directory();
    let gains = side("Gains access", "text-good", &change.gains, &directory);
    let loses = side("Loses access", "text-bad", &change.loses, &directory);
    view! { <div class="grid max-h-[45vh] grid-cols-1 gap-4 overflow-y-auto">{gains} {loses}</div> }
        .into_any()
}

/// Updates a task, if its manager agrees to what that does.
pub async fn update_if_confirmed(
    screen: Screen,
    question: Question,
    update: UpdateIssue,
) -> ApiResult<Then> {
    if confirm_change(screen, question, preview_access((&update).into()).await?).await {
        update_issue(update).await?;
    }
    Ok(Then::Refresh)
}

fn side(
    title: &'static str,
    colour: &'static str,
    affected: &[Affected],
    directory: &[DirectoryEntry],
) -> Option<AnyView> {
    let names: HashMap<_, _> = directory
        .iter()
        .map(|entry| (entry.subject.id(), &*entry.name))
        .collect();
    let name = |entry: &Affected| {
        names
            .get(&entry.subject_id)
            .map_or("Someone who has just joined", |name| name)
            .to_owned()
    };
    let mut entries = Vec::from_iter(affected.iter().map(|entry| {
        (
            entry.subject_type == SubjectType::Agent,
            name(entry),
            entry.issue_count,
        )
    }));
    entries.sort();
    let row = |(agent, name, count): (bool, String, i64)| {
        view! {
            <li class="flex items-center gap-2">
                <Avatar name=name.clone() agent />
                <span class="grow truncate">{name}</span>
                <span class="shrink-0 text-soft">
                    {if count == 1 { "1 task".into() } else { format!("{count} tasks") }}
                </span>
            </li>
        }
    };
    let rows = entries.into_iter().map(row).collect_view();
    (!affected.is_empty()).then(|| {
        view! {
            <div>
                <h3 class=format!("mb-2 font-medium {colour}")>{title}</h3>
                <ul aria-label=title class="grid grid-cols-1 gap-1.5">
                    {rows}
                </ul>
            </div>
        }
        .into_any()
    })
}
