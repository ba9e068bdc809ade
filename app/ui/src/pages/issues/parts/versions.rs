//! A task's earlier titles and descriptions.

use foldback_api::{list_description_revisions, update_issue};
use foldback_model::agents::RevisionNumber;
use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{DescriptionRevision, ListOnIssue, UpdateIssue};
use foldback_model::{ApiError, ApiResult, ErrorCode, Subject};
use icondata_lu::LuHistory;
use leptos::prelude::*;

use super::pages::{Page, PageButtons};
use super::revision::RevisionRow;
use crate::components::{ActionButton, Ago, Empty, Name};
use crate::data::{Loaded, Records, Shows, part, use_command, use_query};
use crate::overlays::{Question, use_overlays};
use crate::store::use_store;

const PAGE_SIZE: i32 = 10;

impl Shows for DescriptionRevision {
    fn shows(&self, records: &mut Records) {
        records.watch(self.issue_id);
        records.name(&self.replaced_by_user_id, self.replaced_by_agent_id);
    }
}

#[component]
pub fn Versions(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let id = sections.read_untracked().detail.issue.id;
    let present = part(sections, |sections| {
        sections.detail.issue.description_revision
    });
    let page = RwSignal::new(Page::first(PAGE_SIZE));
    let load = move |_, (page, _): (Page, i32)| async move {
        let request = ListOnIssue {
            id: id.into(),
            limit: page.limit(),
            offset: page.offset(),
            cursor: None,
        };
        Ok(page.cut(list_description_revisions(request).await?))
    };
    let query = use_query(move || (page.get(), present.get()), load);
    let list = move |shown: Signal<(Vec<DescriptionRevision>, bool)>| {
        let versions = part(shown, |(versions, _)| versions.clone());
        let has_more = part(shown, |(_, has_more)| *has_more);
        let none = || view! { <Empty glyph=LuHistory>"There are no earlier versions that you can read."</Empty> };
        view! {
            <Show when=move || !versions.read().is_empty() fallback=none>
                <ol class="rows">
                    <For
                        each=move || versions.get()
                        key=|version| version.revision_number
                        let:version
                    >
                        <VersionRow version present on_change />
                    </For>
                </ol>
            </Show>
            <div class="flex gap-2 empty:hidden">
                <PageButtons page has_more back="Newer versions" forward="Older versions" />
            </div>
        }
    };
    view! { <Loaded query children=list /> }
}

/// `present` is the number of the task's own version.
#[component]
fn VersionRow(
    version: DescriptionRevision,
    present: Signal<i32>,
    on_change: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let restored = version.clone();
    let restore = use_command(move |_| {
        let version = restored.clone();
        let present = present.get_untracked();
        async move {
            let question = Question::new(format!("Restore version {}?", version.revision_number), "Restore")
                .text("Everyone who can read this task will see that title and description. The present ones are kept as a version.");
            if overlays.confirm(question).await {
                restore_version(&version, present).await?;
                overlays.say(format!("Restored version {}", version.revision_number));
                on_change.try_run(());
            }
            Ok(())
        }
    });
    let button = move || {
        view! {
            <Show when=move || store.may_write()>
                <ActionButton action=restore class="small">
                    "Restore this version"
                </ActionButton>
            </Show>
        }
    };
    let editor = version.replaced_by_agent_id.map(Subject::Agent);
    let editor = editor.or(version.replaced_by_user_id.map(Subject::User));
    let by = editor.map(|subject| {
        view! {
            " by "
            <Name subject />
        }
    });
    let text = version
        .description
        .unwrap_or("It had no description.".into());
    view! {
        <RevisionRow noun="Version" number=version.revision_number text restore=button>
            <span class="min-w-40 flex-1 font-medium wrap-anywhere">{version.title}</span>
            <span class="hint">"Replaced " <Ago time=version.replaced_at /> {by}</span>
        </RevisionRow>
    }
}

async fn restore_version(version: &DescriptionRevision, present: i32) -> ApiResult<()> {
    let title = version.title.parse();
    let description = version.description.as_deref().map(str::parse).transpose();
    let description = description.map_err(|problem| ApiError::invalid("Description", problem))?;
    let update = UpdateIssue {
        title: Some(title.map_err(|problem| ApiError::invalid("Title", problem))?),
        description: description.into(),
        expected_description_revision: Some(RevisionNumber::clamped(present)),
        ..UpdateIssue::of(version.issue_id)
    };
    update_issue(update)
        .await
        .map(drop)
        .map_err(|error| match error.code {
            ErrorCode::StaleRevision => error
                .code
                .because("Someone has just changed this task, so nothing was restored."),
            _ => error,
        })
}
