//! What an approval asked for before it was resubmitted, and the notes that it got.

use foldback_model::Subject;
use foldback_model::approvals::ApprovalRevision;
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{Section, ago, field_rows, keyed_rows};
use crate::directory::Directory;

pub fn view(workspace: &Workspace, revisions: Vec<ApprovalRevision>) -> Option<AnyView> {
    if revisions.is_empty() {
        return None;
    }
    let rows = keyed_rows(
        revisions,
        |revision| revision.revision_number,
        |revision| row(workspace, revision),
    );
    let section = view! {
        <Section title="Earlier versions">
            <ol class="rows">{rows}</ol>
        </Section>
    };
    Some(section.into_any())
}

fn row(workspace: &Workspace, revision: ApprovalRevision) -> AnyView {
    let number = revision.revision_number;
    let reviewer = revision
        .decided_by_user_id
        .map(|id| format!("{}: ", workspace.name_of(&Subject::User(id))));
    let note = revision.decision_note.map(|note| {
        view! {
            <span class="w-full whitespace-pre-line wrap-anywhere">
                <span class="text-soft">{reviewer}</span>
                <q>{note}</q>
            </span>
        }
    });
    view! {
        <li aria-label=format!("Version {number}")>
            <details>
                <summary class="row cursor-pointer flex-wrap gap-y-0.5 py-2 hover:bg-shade">
                    <span class="grow font-medium">{format!("Version {number}")}</span>
                    <span class="hint">"Replaced " {ago(revision.replaced_at)}</span>
                    {note}
                </summary>
                <div class="border-t bg-shade p-3">{field_rows(workspace, &revision.payload)}</div>
            </details>
        </li>
    }
    .into_any()
}
