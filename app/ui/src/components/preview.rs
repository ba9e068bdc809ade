//! Asks before a change of access, showing who gains and who loses.

use std::collections::HashMap;

use foldback_api::{preview_access, update_issue};
use foldback_model::{AccessChange, Affected, ApiResult, DirectoryEntry, SubjectType, UpdateIssue};
use leptos::prelude::*;

use super::Avatar;
use crate::screen::{Question, Screen, Then};

pub async fn confirm_change(screen: Screen, question: Question, change: AccessChange) -> bool {
    let evidence = move || {
        if change == AccessChange::default() {
            return view! { <p class="text-soft">"Nobody gains or loses a task."</p> }.into_any();
        }
        let directory = screen.directory();
        let (gains, loses) = (
            side("Gains access", "text-good", &change.gains, &directory),
            side("Loses access", "text-bad", &change.loses, &directory),
        );
        view! { <div class="grid max-h-[45vh] grid-cols-1 gap-4 overflow-y-auto">{gains} {loses}</div> }.into_any()
    };
    screen.confirm_showing(question, evidence).await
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
