//! One branch: what it is, where it stands with its remote, what it changes, and the box that asks for more.

use foldback_model::branches::Branch;
use icondata_lu::{LuCopy, LuFileDiff, LuGitBranch, LuMaximize2};
use leptos::html::Code;
use leptos::prelude::*;

use super::changes::Changes;
use super::commits::Commits;
use super::file::line_counts;
use super::push::PushBar;
use super::request::{Request, RequestBox};
use crate::components::{Button, Icon, IconButton, PrivateBadge};
use crate::data::part;
use crate::dom;
use crate::overlays::use_overlays;
use crate::wording::counted;

/// A task shows a diff up to this size without being asked to.
const SMALL_LINES: i64 = 300;
const SMALL_FILES: i32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Task { is_first: bool },
    OwnPage,
}

impl Place {
    fn shows_at_once(self, branch: &Branch) -> bool {
        let is_small =
            branch.added + branch.removed <= SMALL_LINES && branch.file_count <= SMALL_FILES;
        match self {
            Self::Task { is_first } => is_first && is_small,
            Self::OwnPage => true,
        }
    }

    /// How many lines start unfolded.
    fn room(self) -> usize {
        match self {
            Self::Task { .. } => 800,
            Self::OwnPage => 2000,
        }
    }
}

#[component]
pub(super) fn Review(
    branch: Signal<Branch>,
    place: Place,
    on_change: Callback<()>,
) -> impl IntoView {
    let request = Request::new(branch);
    let shown_commit = RwSignal::new(None::<String>);
    let was_asked_for = RwSignal::new(false);
    // A diff that someone may be reading stays, however much it grows.
    let is_unfolded = Memo::new(move |was_unfolded: Option<&bool>| {
        let branch = branch.read();
        let starts = branch.file_count > 0 && place.shows_at_once(&branch);
        starts || was_asked_for.get() || was_unfolded == Some(&true)
    });
    let show_button = move || {
        view! {
            <Show when=move || branch.read().file_count != 0>
                <Button class="justify-self-start" on:click=move |_| was_asked_for.set(true)>
                    <Icon glyph=LuFileDiff class="text-soft" />
                    "Show changes"
                </Button>
            </Show>
        }
    };
    let notes = part(branch, |branch| branch.notes.clone());
    let note = |text: String| {
        view! {
            <p role="note" class="notice">
                {text}
            </p>
        }
    };
    let room = place.room();
    view! {
        <article aria-label=branch.read_untracked().name.clone() class="grid grid-cols-1 gap-3">
            <div class="rows">
                <Heading branch place />
                <Commits branch />
                <PushBar branch shown_commit on_change />
            </div>
            {move || notes.get().into_iter().map(note).collect_view()}
            // The box floats over the diff, and no higher.
            <div class="grid grid-cols-1 gap-3 empty:hidden">
                <Show when=move || is_unfolded.get() fallback=show_button>
                    <Changes branch room request shown_commit />
                </Show>
                <RequestBox request on_change />
            </div>
        </article>
    }
}

#[component]
fn Heading(branch: Signal<Branch>, place: Place) -> impl IntoView {
    let overlays = use_overlays();
    let id = branch.read_untracked().id;
    let name = NodeRef::<Code>::new();
    let copy = move || {
        let select = || {
            let element = name.get_untracked()?;
            dom::select_text(&element)
        };
        overlays.copy(&branch.read_untracked().name, select);
    };
    let totals = move || {
        let branch = branch.read();
        let files = counted(branch.file_count.into(), "file", "files");
        let counts = line_counts(branch.added, branch.removed);
        (branch.file_count > 0).then(|| {
            view! {
                <span class="hint">{files}</span>
                {counts}
            }
        })
    };
    let link = (place != Place::OwnPage).then(|| {
        view! {
            <a
                class="icon-button"
                href=format!("/branches/{id}")
                aria-label="Open the branch"
                title="Open the branch"
            >
                <Icon glyph=LuMaximize2 class="size-3.5" />
            </a>
        }
    });
    view! {
        <div class="row flex-wrap gap-x-2 gap-y-0">
            <Icon glyph=LuGitBranch class="text-soft" />
            <code node_ref=name class="min-w-0 text-xs font-medium wrap-anywhere">
                {move || branch.read().name.clone()}
            </code>
            <IconButton
                glyph=LuCopy
                label="Copy the branch's name"
                class="-mx-1 *:size-3.5"
                on:click=move |_| copy()
            />
            <span class="hint min-w-0 wrap-anywhere">
                {move || format!("from {}", branch.read().base_branch)}
            </span>
            {move || branch.read().is_private.then(|| view! { <PrivateBadge /> })}
            <div class="ml-auto flex items-center gap-2">{totals} {link}</div>
        </div>
    }
}
