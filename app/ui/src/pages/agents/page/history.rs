//! The history tab: the revisions, beside what one of them changed or the difference between any two.

use foldback_model::ConfigRevisionId;
use foldback_model::agents::ConfigRevision;
use icondata_lu::{LuArrowRight, LuChevronDown, LuPlay, LuUndo2};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Page;
use super::data::{AgentData, AgentTab, Comparison};
use super::timeline::{Timeline, byline, summary};
use crate::address::use_navigator;
use crate::components::diff::Diff;
use crate::components::fields::FieldRows;
use crate::components::{ActionButton, Icon, PickerButton};
use crate::data::{part, use_command};
use crate::dom;
use crate::overlays::{Item, Picker, use_overlays};
use crate::pages::agents::rollback::roll_back;
use crate::pages::agents::words::with_plain_way;

#[derive(Clone, Copy)]
enum Side {
    From,
    To,
}

#[component]
pub(super) fn History(page: Page) -> impl IntoView {
    let title = part(page.data, |data| match &data.comparison {
        Some(shown) if shown.is_one_step() => format!("Revision {}", shown.diff.to),
        Some(shown) => format!(
            "From revision {} to revision {}",
            shown.diff.from, shown.diff.to
        ),
        None => String::new(),
    });
    view! {
        <div class="grid grid-cols-1 items-start gap-6 lg:grid-cols-[18rem_minmax(0,1fr)]">
            <Timeline page />
            <section aria-label="Comparison" class="grid grid-cols-1 gap-3">
                <div class="flex min-h-10 flex-wrap items-center gap-x-3 gap-y-2">
                    <h2 class="mr-auto text-base">{title}</h2>
                    <Show when={move || page.agent.read().revision_number > 1}>
                        <div class="flex items-center gap-1.5">
                            <span class="hint mr-0.5">"Compare"</span>
                            <RevisionPicker page side=Side::From />
                            <Icon glyph=LuArrowRight class="size-3.5 text-soft" />
                            <RevisionPicker page side=Side::To />
                        </div>
                    </Show>
                </div>
                <ShownChange page />
            </section>
        </div>
    }
}

#[component]
fn RevisionPicker(page: Page, side: Side) -> impl IntoView {
    let overlays = use_overlays();
    let navigator = use_navigator();
    let label = match side {
        Side::From => "From revision",
        Side::To => "To revision",
    };
    let numbers = part(page.data, |data| {
        data.comparison
            .as_ref()
            .map_or((0, 0), |shown| (shown.diff.from, shown.diff.to))
    });
    let number = move || match side {
        Side::From => numbers.get().0,
        Side::To => numbers.get().1,
    };
    let open = move |click: leptos::ev::MouseEvent| {
        let (from, to) = numbers.get();
        let history = page.link(AgentTab::History);
        let picker = revision_picker(label, &page.data.read()).current(number());
        let choice = picker.pick(overlays, dom::pressed(&click));
        spawn_local(async move {
            let (from, to) = match (choice.await, side) {
                (Some(chosen), Side::From) => (chosen, to),
                (Some(chosen), Side::To) => (from.max(1), chosen),
                (None, _) => return,
            };
            navigator.go(&format!("{history}&from={from}&to={to}"));
        });
    };
    view! {
        <PickerButton label class="chip" on:click=open>
            {move || {
                if number() == 0 { "Nothing".into() } else { format!("Revision {}", number()) }
            }}
            <Icon glyph=LuChevronDown class="size-3 text-soft" />
        </PickerButton>
    }
}

/// Offers the revisions on this page of the list, and any other by its number.
fn revision_picker(label: &str, data: &AgentData) -> Picker<i32> {
    let item = |number: i32| Item::new(number, format!("Revision {number}"));
    let latest = data.detail.agent.revision_number;
    let listed = data.revisions.iter();
    let options = listed.map(|revision| item(revision.revision_number).hint(summary(revision)));
    Picker::new(label, options.collect()).search(move |typed| async move {
        let number = typed
            .trim_matches(|letter: char| !letter.is_ascii_digit())
            .parse()
            .ok();
        let existing = number.filter(|number| (1..=latest).contains(number));
        Ok(Vec::from_iter(existing.map(item)))
    })
}

/// The loaded comparison: who made the change and why, the diff, and the way back.
#[component]
pub(super) fn ShownChange(page: Page) -> impl IntoView {
    let shown = part(page.data, |data| data.comparison.clone());
    let step = part(shown, |shown| {
        let shown = shown.as_ref().filter(|shown| shown.is_one_step())?;
        shown.revision(shown.diff.to).cloned()
    });
    let changes = part(shown, |shown| {
        shown
            .iter()
            .flat_map(|shown| shown.diff.changes.clone())
            .collect::<Vec<_>>()
    });
    let sides = part(shown, |shown| {
        let diff = &shown.as_ref()?.diff;
        Some((
            format!("Revision {}", diff.from),
            format!("Revision {}", diff.to),
        ))
    });
    // The first revision has nothing to differ from, so it is shown whole.
    let first_config = part(step, |step| {
        let first = step
            .as_ref()
            .filter(|revision| revision.revision_number == 1)?;
        Some(with_plain_way(first.after_config.clone()))
    });
    let first_fields = Signal::derive(move || first_config.get().unwrap_or_default());
    view! {
        <div class="flex flex-wrap items-start justify-between gap-2">
            <div class="grid min-w-0 flex-1 basis-64 grid-cols-1 gap-1.5">
                {move || step.get().map(account)}
            </div>
            <RollBackButton page shown />
        </div>
        <Show
            when=move || first_config.read().is_some()
            fallback=move || view! { <Diff changes sides /> }
        >
            <div class="card p-4">
                <FieldRows fields=first_fields />
            </div>
        </Show>
    }
}

fn account(revision: ConfigRevision) -> AnyView {
    let restored = revision.rolled_back_from_revision_number.map(|number| {
        view! {
            <a class="badge hover:text-ink" href=format!("?tab=history&to={number}")>
                <Icon glyph=LuUndo2 />
                {format!("Restored revision {number}")}
            </a>
        }
    });
    let run = revision.run_id.map(|id| {
        view! {
            <a class="badge hover:text-ink" href=format!("/runs/{id}")>
                <Icon glyph=LuPlay />
                "Run that made it"
            </a>
        }
    });
    let byline = byline(&revision);
    let reason = revision.reason.map(|reason| {
        view! {
            <blockquote class="border-l-2 border-edge pl-2.5 whitespace-pre-wrap wrap-anywhere">
                {reason}
            </blockquote>
        }
    });
    view! {
        <p class="flex min-h-7.5 flex-wrap items-center gap-2 text-soft">
            <span class="min-w-0 wrap-anywhere">{byline}</span>
            {restored}
            {run}
        </p>
        {reason}
    }
    .into_any()
}

/// The revision that the button restores, and its label. The latest change is undone by restoring the one before it.
fn way_back(shown: &Comparison, latest: i32) -> Option<(ConfigRevisionId, String)> {
    let to = shown.diff.to;
    if to != latest {
        return Some((
            shown.revision(to)?.id,
            format!("Roll back to revision {to}"),
        ));
    }
    if !shown.is_one_step() {
        return None;
    }
    Some((shown.revision(to - 1)?.id, "Undo this change".into()))
}

#[component]
fn RollBackButton(page: Page, shown: Signal<Option<Comparison>>) -> impl IntoView {
    let overlays = use_overlays();
    let navigator = use_navigator();
    let target =
        Memo::new(move |_| way_back(shown.read().as_ref()?, page.agent.read().revision_number));
    let action = use_command(move |_| {
        let chosen = target.get();
        async move {
            let Some((revision_id, _)) = chosen else {
                return Ok(());
            };
            if !roll_back(overlays, page.id, revision_id).await? {
                return Ok(());
            }
            // A rollback may restore a name, and with it the page's path.
            page.query.refresh().await;
            let is_still_shown = target.try_get_untracked().is_some();
            if is_still_shown {
                // Without numbers in the address, the tab shows the new revision.
                navigator.go(&untrack(|| page.link(page.data.read().tab)));
            }
            Ok(())
        }
    });
    view! {
        <Show when=move || page.may_edit.get() && target.read().is_some()>
            <ActionButton action>
                <Icon glyph=LuUndo2 class="size-3.5" />
                {move || target.get().map(|(_, label)| label)}
            </ActionButton>
        </Show>
    }
}
