//! What changed since an approval's last submission, and what it said before.

use foldback_model::Subject;
use foldback_model::approvals::{ApprovalRevision, Resubmission};
use icondata_lu::LuChevronRight;
use leptos::either::Either;
use leptos::prelude::*;

use super::page::Shown;
use crate::components::diff::Diff;
use crate::components::fields::FieldRows;
use crate::components::{Ago, Avatar, Icon, Name, Section};
use crate::data::part;

#[component]
pub(super) fn LastChanges(shown: Shown) -> impl IntoView {
    let resubmission = part(shown.data, |data| data.resubmission.clone());
    move || resubmission.get().map(last_changes)
}

fn last_changes(resubmission: Resubmission) -> impl IntoView {
    let time = resubmission.resubmitted_at;
    let when = move || view! { <span class="hint">"Resubmitted " <Ago time /></span> };
    let reviewer = resubmission.reviewer_user_id.map(Subject::User);
    let objection = reviewer.zip(resubmission.note_html).map(|(subject, html)| {
        let pictured = subject.clone();
        view! {
            <div class="flex items-start gap-2.5 rounded-lg bg-shade px-3 py-2.5">
                <Avatar subject=pictured />
                <div class="min-w-0">
                    <p class="text-soft">
                        <Name subject />
                        " had asked"
                    </p>
                    <div class="prose" inner_html=html />
                </div>
            </div>
        }
    });
    let changes = if resubmission.changes.is_empty() {
        Either::Left(view! { <p class="text-soft">"Nothing. It was resubmitted as it was."</p> })
    } else {
        let sides = ("Last submission".to_owned(), "This one".to_owned());
        Either::Right(view! { <Diff changes=resubmission.changes sides /> })
    };
    view! {
        <Section title="What changed" actions=when>
            {objection}
            {changes}
        </Section>
    }
}

#[component]
pub(super) fn EarlierVersions(revisions: Signal<Vec<ApprovalRevision>>) -> impl IntoView {
    let number = |revision: &ApprovalRevision| revision.revision_number;
    view! {
        <Show when=move || !revisions.read().is_empty()>
            <Section title="Earlier versions">
                <ol class="rows">
                    <For each=move || revisions.get() key=number let:revision>
                        <EarlierVersion revision />
                    </For>
                </ol>
            </Section>
        </Show>
    }
}

#[component]
fn EarlierVersion(revision: ApprovalRevision) -> impl IntoView {
    let name = format!("Version {}", revision.revision_number);
    let label = name.clone();
    let reviewer = revision.decided_by_user_id.map(|id| {
        view! {
            <Name subject=Subject::User(id) />
            ": "
        }
    });
    let note = revision.decision_note.map(|note| {
        view! {
            <span class="w-full pl-6 whitespace-pre-line wrap-anywhere">
                <span class="text-soft">{reviewer}</span>
                {note}
            </span>
        }
    });
    view! {
        <li aria-label=label>
            <details class="group">
                <summary class="row flex-wrap gap-x-2 gap-y-0.5 py-2 -outline-offset-2 hover:bg-shade">
                    <Icon
                        glyph=LuChevronRight
                        class="text-soft transition-transform group-open:rotate-90"
                    />
                    <span class="grow font-medium">{name}</span>
                    <span class="hint">"Replaced " <Ago time=revision.replaced_at /></span>
                    {note}
                </summary>
                <div class="border-t bg-shade p-4">
                    <FieldRows fields=revision.payload />
                </div>
            </details>
        </li>
    }
}
