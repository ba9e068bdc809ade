//! The parent of the new task, as it is now.

use foldback_api::get_issue;
use foldback_model::issues::{GetIssue, Issue};
use foldback_model::{ApiResult, ErrorCode, IssueId};
use icondata_lu::{LuChevronRight, LuX};
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use super::draft::Draft;
use crate::components::{Icon, IconButton, PrivateBadge};
use crate::data::{Records, Shows, use_query};
use crate::store::use_store;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum Parent {
    None,
    Loading,
    Readable(Box<Issue>),
    /// Deleted, or no longer shared with the author.
    Gone,
}

impl Shows for Parent {
    fn shows(&self, records: &mut Records) {
        if let Self::Readable(task) = self {
            task.shows(records);
        }
    }
}

impl Parent {
    pub fn is_private(&self) -> bool {
        matches!(self, Self::Readable(task) if task.visibility.is_private())
    }
}

pub(super) fn use_parent(draft: Draft) -> Memo<Parent> {
    let store = use_store();
    let parent_id = Memo::new(move |_| draft.properties.read().parent_id);
    let query = use_query(move || parent_id.get(), |_, id| load(id));
    Memo::new(move |_| {
        let Some(id) = parent_id.get() else {
            return Parent::None;
        };
        let at_hand = || store.task(id).map(|task| Parent::Readable(Box::new(task)));
        query.get().or_else(at_hand).unwrap_or(Parent::Loading)
    })
}

async fn load(id: Option<IssueId>) -> ApiResult<Parent> {
    let Some(id) = id else {
        return Ok(Parent::None);
    };
    match get_issue(GetIssue::of(id.into())).await {
        Ok(detail) => Ok(Parent::Readable(Box::new(detail.issue))),
        Err(error) if error.code == ErrorCode::NotFound => Ok(Parent::Gone),
        Err(error) => Err(error),
    }
}

/// Where the task will go, as the dialog's heading.
#[component]
pub(super) fn Heading(draft: Draft, parent: Memo<Parent>) -> impl IntoView {
    let has_parent = move || parent.get() != Parent::None;
    let name = move || match parent.get() {
        Parent::Readable(task) => format!("{} {}", task.identifier, task.title),
        Parent::Gone => "Parent not available".into(),
        Parent::None | Parent::Loading => "Parent".into(),
    };
    let remove = move |_| draft.properties.write().parent_id = None;
    view! {
        <div class="flex min-h-7 items-center gap-1.5 pr-8 max-md:min-h-9">
            <Show when=has_parent>
                <span
                    role="group"
                    aria-label="Parent"
                    class="flex min-w-0 items-center gap-1.5 rounded-md bg-hover pl-2 text-xs font-medium"
                >
                    <span class="truncate">{name}</span>
                    {move || {
                        parent.read().is_private().then(|| view! { <PrivateBadge compact=true /> })
                    }}
                    <IconButton
                        glyph=LuX
                        label="Remove the parent"
                        class="md:size-6"
                        on:click=remove
                    />
                </span>
                <Icon glyph=LuChevronRight class="size-3.5 text-soft" />
            </Show>
            <h2 class="shrink-0 font-medium">
                {move || if has_parent() { "New subtask" } else { "New task" }}
            </h2>
        </div>
    }
}
