//! The branches that hold a task's work.

use foldback_api::list_issue_branches;
use foldback_model::branches::Branch;
use foldback_model::issues::IssuePath;
use foldback_model::{Action, IssueId};
use leptos::prelude::*;

use super::review::{Place, Review};
use crate::components::{Rows, Section};
use crate::data::{Loaded, use_query};

#[component]
pub(super) fn BranchSection(id: IssueId) -> impl IntoView {
    let query = use_query(
        || (),
        move |_, ()| list_issue_branches(IssuePath { id: id.into() }),
    )
    .refresh_on(|change, branches: &Vec<Branch>| {
        // A change does not say which task its branch is for, so any branch may be a new one of this task's.
        change.action() == Some(Action::BranchUpdated)
            || branches.iter().any(|branch| super::affects(change, branch))
    });
    let on_change = Callback::new(move |()| query.refresh_soon());
    let children = move |branches: Signal<Vec<Branch>>| {
        let children = move |branch: Signal<Branch>| {
            let is_first = branches.read_untracked().first().map(|first| first.id)
                == Some(branch.read_untracked().id);
            let place = Place::Task { is_first };
            view! { <Review branch place on_change /> }
        };
        view! {
            <div class="grid grid-cols-1 gap-5">
                <Rows each=branches key=|branch: &Branch| branch.id children />
            </div>
        }
    };
    // Archiving a workspace takes its branch away.
    let is_empty = move || query.get().is_some_and(|branches| branches.is_empty());
    view! {
        <div hidden=is_empty>
            <Section title="Branch">
                <Loaded query inline=true children />
            </Section>
        </div>
    }
}
