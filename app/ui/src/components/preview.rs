//! Asks before a change of access, showing who gains and who loses.

use foldback_api::{preview_access, update_issue};
use foldback_model::{AccessChange, Affected, ApiResult, DirectoryEntry, UpdateIssue};
use leptos::prelude::*;

use super::Avatar;
use crate::screen::{Question, Screen, Then};

pub async fn confirm_change(screen: Screen, question: Question, change: AccessChange) -> bool {
    let evidence = move || {
        if change == AccessChange::default() {
            return view! { <p class="text-soft">"Nobody gains or loses a task."</p> }.into_any();
        }
        let directory = screen.directory.get_value();
        let (gains, loses) = (
            side("Gains access", "text-good", &change.gains, &directory),
            side("Loses access", "text-bad", &change.loses, &directory),
        );
        view! { <div class="grid max-h-[45vh] grid-cols-1 gap-4 overflow-y-auto">{gains} {loses}</div> }.into_any()
    };
    screen.confirm_showing(question, evidence).await
}

/// Updates a task, if its manager agrees to what that does.
pub async fn update_if_confirmed(screen: Screen, question: Question, update: UpdateIssue) -> ApiResult<Then> {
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
    let row = |entry: &DirectoryEntry| {
        let count = affected.iter().find(|affected| affected.is(&entry.subject))?.issue_count;
        let (name, agent) = (entry.name.clone(), entry.subject.agent_id().is_some());
        Some(view! {
            <li class="flex items-center gap-2">
                <Avatar name=name.clone() agent />
                <span class="grow truncate">{name}</span>
                <span class="shrink-0 text-soft">{if count == 1 { "1 task".into() } else { format!("{count} tasks") }}</span>
            </li>
        })
    };
    let rows = directory.iter().filter_map(row).collect_view();
    (!affected.is_empty()).then(|| {
        view! { <div><h3 class=format!("mb-2 font-medium {colour}")>{title}</h3> <ul aria-label=title class="grid grid-cols-1 gap-1.5">{rows}</ul></div> }.into_any()
    })
}
