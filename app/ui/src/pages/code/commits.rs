//! A branch's commits, newest first.

use foldback_model::branches::{Branch, BranchCommit};
use icondata_lu::{LuChevronRight, LuGitCommitHorizontal};
use leptos::prelude::*;

use super::unseen::spelled_out;
use crate::components::{Ago, Icon};
use crate::data::part;
use crate::wording::counted;

const SHORT_ID: usize = 7;

pub(super) fn short_id(commit: &str) -> String {
    commit.chars().take(SHORT_ID).collect()
}

#[component]
pub(super) fn Commits(branch: Signal<Branch>) -> impl IntoView {
    let commits = part(branch, |branch| {
        (branch.commits.clone(), branch.commit_count)
    });
    let count = move || counted(commits.read().1.into(), "commit", "commits");
    let newest = move || {
        let commits = commits.read();
        commits.0.first().map(|commit| spelled_out(&commit.subject))
    };
    let list = move || {
        let (commits, count) = commits.get();
        commit_list(commits, count)
    };
    let none = || view! { <p class="row text-soft">"No commits yet."</p> };
    view! {
        <Show when=move || commits.read().1 != 0 fallback=none>
            <details class="group">
                <summary class="row gap-2 -outline-offset-2 hover:bg-shade">
                    <Icon glyph=LuChevronRight class="text-soft group-open:rotate-90" />
                    <span class="shrink-0">{count}</span>
                    <span class="min-w-0 truncate text-soft group-open:hidden">{newest}</span>
                </summary>
                <div class="px-3 pb-2">{list}</div>
            </details>
        </Show>
    }
}

/// `count` includes those that are not listed.
pub(super) fn commit_list(commits: Vec<BranchCommit>, count: i32) -> AnyView {
    let older = i64::from(count) - commits.len() as i64;
    let rest = (older > 0).then(|| {
        let words = counted(older, "older commit is", "older commits are");
        view! { <p class="hint pt-1 pl-6">{format!("{words} not listed.")}</p> }
    });
    let row = |commit: BranchCommit| {
        view! {
            <li class="flex items-start gap-2 py-1">
                <Icon glyph=LuGitCommitHorizontal class="mt-0.5 text-soft" />
                <div class="flex min-w-0 grow flex-wrap items-baseline justify-between gap-x-3 wrap-anywhere">
                    <bdi>{spelled_out(&commit.subject)}</bdi>
                    <span class="hint">
                        <bdi>{spelled_out(&commit.author)}</bdi>
                        " · "
                        <Ago time=commit.time />
                        " · "
                        <code>{short_id(&commit.sha)}</code>
                    </span>
                </div>
            </li>
        }
    };
    view! {
        <ul aria-label="Commits">{commits.into_iter().map(row).collect_view()}</ul>
        {rest}
    }
    .into_any()
}
