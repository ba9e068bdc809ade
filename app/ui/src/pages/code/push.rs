//! Whether the remote has a branch, and the button that sends it there.

use foldback_api::push_branch;
use foldback_model::branches::Branch;
use foldback_model::repositories::{PushBranch, PushState};
use foldback_model::{ApiError, Choice};
use icondata_lu::LuCloudUpload;
use leptos::prelude::*;

use super::commits::{commit_list, short_id};
use crate::components::{ActionButton, Ago, FormError, Icon};
use crate::data::{part, use_save};
use crate::overlays::{Question, use_overlays};

#[component]
pub(super) fn PushBar(
    branch: Signal<Branch>,
    /// The commit whose diff is on the screen. For a moment after a run, it is not the newest.
    shown_commit: RwSignal<Option<String>>,
    on_change: Callback<()>,
) -> impl IntoView {
    let overlays = use_overlays();
    let first_head = branch.read_untracked().head.clone();
    let save = use_save(move |_| {
        let seen = branch.get();
        let commit = shown_commit
            .get()
            .or_else(|| seen.head.clone())
            .unwrap_or_default();
        let has_moved = first_head.is_some() && first_head != seen.head;
        async move {
            if seen.is_private && !overlays.confirm(question(&seen, &commit, has_moved)).await {
                return Ok(());
            }
            let commit = commit
                .parse()
                .map_err(|problem: String| ApiError::invalid("commit", problem))?;
            let pushed = push_branch(PushBranch {
                id: seen.id,
                commit,
            })
            .await;
            // A refusal may mean that the branch has moved.
            on_change.try_run(());
            pushed.map(drop)
        }
    });

    let push = part(branch, |branch| branch.push.clone());
    let state = move || {
        let state = push.read().state;
        let class = match state {
            PushState::Unpushed => "badge",
            PushState::Queued => "badge accent",
            PushState::Pushed => "badge good",
            PushState::Failed => "badge bad",
        };
        view! {
            <span class=class data-push=state.to_string()>
                {state.label().to_owned()}
            </span>
        }
    };
    let last_push = move || {
        let push = push.get();
        let time = push.pushed_at?;
        let words = format!(" The remote got {} ", short_id(&push.pushed_commit?));
        Some(view! {
            {words}
            <Ago time />
            "."
        })
    };
    let verb = move || match push.read().state {
        PushState::Failed => "Try again",
        _ => "Push",
    };
    view! {
        <Show when=move || branch.read().head.is_some()>
            <div class="row flex-wrap gap-2">
                <Icon glyph=LuCloudUpload class="text-soft" />
                <span aria-live="polite" class="flex">
                    {state}
                </span>
                <p class="hint min-w-0 flex-1 basis-48 wrap-anywhere">
                    {move || push.get().reason} {last_push}
                </p>
                <Show when=move || push.read().can_push>
                    <ActionButton action=save class="small">
                        {verb}
                    </ActionButton>
                </Show>
                <FormError save />
            </div>
        </Show>
    }
}

fn question(branch: &Branch, commit: &str, has_moved: bool) -> Question {
    let remote = branch
        .remote_url
        .as_deref()
        .unwrap_or("the project's repository");
    let mut question = Question::new("Push this private branch?", "Push").text(format!(
        "This sends {}, up to commit {}, to {remote}. Everyone who can read that repository will see these commits, \
         with their messages and every version of their files. Foldback cannot take them back.",
        branch.name,
        short_id(commit),
    ));
    if has_moved {
        question = question.text("The branch has changed since you opened this page.");
    }
    let commits = branch.commits.clone();
    let count = branch.commit_count;
    question.evidence(move || commit_list(commits.clone(), count))
}
