//! A branch's own page, which has room for a large diff.

use foldback_api::get_branch;
use foldback_model::branches::Branch;
use foldback_model::{RecordPath, WorkspaceId};
use leptos::prelude::*;

use super::review::{Place, Review};
use crate::address::use_segment;
use crate::components::{Crumb, PageBody, PageHeader};
use crate::data::{Loaded, part, use_query};

#[component]
pub fn BranchPage() -> impl IntoView {
    let id = use_segment::<WorkspaceId>("id", "Branch");
    let query = use_query(
        move || id.clone(),
        |_, id| async move {
            let found = get_branch(RecordPath { id: id? }).await;
            found.map_err(|error| error.about("Branch"))
        },
    )
    .refresh_on(super::affects);
    let on_change = Callback::new(move |()| query.refresh_soon());
    let children = move |branch: Signal<Branch>| {
        let task = part(branch, |branch| branch.task.clone());
        let crumb = move || {
            let task = task.get()?;
            let href = format!("/issues/{}", task.identifier);
            Some(view! { <Crumb href>{format!("{} {}", task.identifier, task.title)}</Crumb> })
        };
        let before = move || crumb;
        view! {
            <PageHeader title=part(branch, |branch| branch.name.clone()) before />
            <PageBody class="wide">
                <Review branch place=Place::OwnPage on_change />
            </PageBody>
        }
    };
    view! { <Loaded query children /> }
}
