//! What a task waits for, holds up and mentions, and where it is mentioned.

use foldback_api::list_related_issues;
use foldback_model::issue_views::TaskSections;
use foldback_model::issues::{
    Blocker, ListRelated, MAX_RELATED, Mention, Related, RelationKind, Relations,
};
use foldback_model::{Choice, IssueId, Subject};
use icondata_lu::{LuCornerDownRight, LuLock};
use leptos::either::Either;
use leptos::prelude::*;

use super::blockers::remove_blocker;
use super::pages::{Page, PageButtons};
use super::removal::{Removal, RemoveButton};
use crate::components::{Avatar, Icon, PrivateBadge, Rows, Section, StatusIcon};
use crate::data::{Loaded, part, use_query};
use crate::overlays::Question;
use crate::store::use_store;

const PAGED_KINDS: [RelationKind; 3] = [
    RelationKind::Blocks,
    RelationKind::Outbound,
    RelationKind::Inbound,
];
const KIND_COLUMN: &str = "hint w-19 shrink-0";

#[component]
pub fn RelatedWork(sections: Signal<TaskSections>, on_change: Callback<()>) -> impl IntoView {
    let id = sections.read_untracked().detail.issue.id;
    let relations = part(sections, |sections| sections.detail.relations.clone());
    let blockers = part(relations, |relations| relations.blocked_by.clone());
    let can_manage = part(sections, |sections| sections.detail.can_manage);
    let has_any = move || {
        let relations = relations.read();
        !relations.blocked_by.is_empty()
            || PAGED_KINDS
                .iter()
                .any(|kind| !first_page(&relations, *kind).is_empty())
    };
    view! {
        <Show when=has_any>
            <Section title="Related work">
                <ul class="rows">
                    <Rows each=blockers key=|blocker| blocker.issue.id() let:blocker>
                        <BlockerRows id blocker can_manage on_change />
                    </Rows>
                    {PAGED_KINDS.map(|kind| view! { <RelatedList id kind relations /> })}
                </ul>
            </Section>
        </Show>
    }
}

fn first_page(relations: &Relations, kind: RelationKind) -> Vec<Related> {
    match kind {
        RelationKind::BlockedBy => relations
            .blocked_by
            .iter()
            .map(|blocker| blocker.issue.clone())
            .collect(),
        RelationKind::Blocks => relations.blocks.clone(),
        RelationKind::Outbound => far_ends(&relations.related_work.outbound),
        RelationKind::Inbound => far_ends(&relations.related_work.inbound),
    }
}

fn far_ends(mentions: &[Mention]) -> Vec<Related> {
    mentions
        .iter()
        .map(|mention| mention.issue.clone())
        .collect()
}

/// A blocker, and under it the tasks at which its own chain of blockers ends.
#[component]
fn BlockerRows(
    id: IssueId,
    blocker: Signal<Blocker>,
    can_manage: Signal<bool>,
    on_change: Callback<()>,
) -> impl IntoView {
    let store = use_store();
    let task = part(blocker, |blocker| blocker.issue.clone());
    let chain_ends = part(blocker, |blocker| blocker.terminal_blockers.clone());
    let is_locked = part(task, |task| matches!(task, Related::Locked(_)));
    let blocker_id = task.read_untracked().id();
    let removal = Removal::new(on_change, move || remove_blocker(id, blocker_id));
    let may_remove = move || store.may_write() && (!is_locked.get() || can_manage.get());
    let remove_button = move || {
        let label = format!("Remove blocker {}", task.read_untracked().identifier());
        let question = is_locked.get().then(|| {
            let question = Question::new(format!("{label}?"), "Remove");
            question
                .text("You cannot read that task, so you will not be able to add it again.")
                .dangerous()
        });
        view! { <RemoveButton removal label question /> }.into_any()
    };
    view! {
        <li class="row" hidden=move || removal.hides_row()>
            <span class=KIND_COLUMN>{RelationKind::BlockedBy.label()}</span>
            <FarEnd task />
            <Show when=may_remove>{remove_button}</Show>
        </li>
        <Rows each=chain_ends key=Related::id let:task>
            <li class="row" hidden=move || removal.hides_row()>
                <span class=format!("{KIND_COLUMN} flex items-center gap-1")>
                    <Icon glyph=LuCornerDownRight class="size-3" />
                    "and so for"
                </span>
                <FarEnd task />
            </li>
        </Rows>
    }
}

/// The first page comes with the task, and the others are loaded on request.
#[component]
fn RelatedList(id: IssueId, kind: RelationKind, relations: Signal<Relations>) -> impl IntoView {
    let page = RwSignal::new(Page::first(MAX_RELATED));
    let first = part(relations, move |relations| {
        (
            first_page(relations, kind),
            relations.truncated_relations.contains(&kind),
        )
    });
    view! {
        <Show
            when=move || page.get().is_first()
            fallback=move || view! { <LaterPage id kind page first /> }
        >
            <RelatedRows kind page shown=first />
        </Show>
    }
}

/// The first page stays until the next one has loaded.
#[component]
fn LaterPage(
    id: IssueId,
    kind: RelationKind,
    page: RwSignal<Page>,
    first: Signal<(Vec<Related>, bool)>,
) -> impl IntoView {
    let load = move |_, page: Page| async move {
        let request = ListRelated {
            id: id.into(),
            kind,
            limit: page.limit(),
            offset: page.offset(),
            cursor: None,
        };
        Ok(page.cut(far_ends(&list_related_issues(request).await?)))
    };
    let query = use_query(move || page.get(), load)
        .refresh_on(move |change, _| change.task_id() == Some(id));
    let rows = move |shown: Signal<(Vec<Related>, bool)>| view! { <RelatedRows kind page shown /> };
    let fallback = move || rows(first);
    view! { <Loaded query fallback children=rows /> }
}

/// `shown` is a page of tasks, and whether another follows.
#[component]
fn RelatedRows(
    kind: RelationKind,
    page: RwSignal<Page>,
    shown: Signal<(Vec<Related>, bool)>,
) -> impl IntoView {
    let tasks = part(shown, |(tasks, _)| tasks.clone());
    let has_more = part(shown, |(_, has_more)| *has_more);
    view! {
        <Rows each=tasks key=Related::id let:task>
            <li class="row">
                <span class=KIND_COLUMN>{kind.label()}</span>
                <FarEnd task />
            </li>
        </Rows>
        <Show when=move || has_more.get() || !page.get().is_first()>
            <li class="row">
                <span class=KIND_COLUMN>{kind.label()}</span>
                <PageButtons page has_more back="Earlier tasks" forward="Later tasks" />
            </li>
        </Show>
    }
}

#[component]
fn FarEnd(task: Signal<Related>) -> impl IntoView {
    move || match task.get() {
        Related::Readable(task) => {
            let href = format!("/issues/{}", task.identifier);
            let assignee =
                Subject::either(task.assignee_user_id.as_deref(), task.assignee_agent_id);
            let lock = task
                .visibility
                .is_private()
                .then(|| view! { <PrivateBadge compact=true /> });
            Either::Left(view! {
                <StatusIcon status=task.status />
                <a class="min-w-0 wrap-anywhere hover:underline" href=href>
                    <span class="mr-1 text-soft tabular-nums">{task.identifier}</span>
                    " "
                    <span class="font-medium">{task.title}</span>
                </a>
                {lock}
                <span class="ml-auto flex empty:hidden">
                    {assignee.map(|subject| view! { <Avatar subject /> })}
                </span>
            })
        }
        Related::Locked(stub) => Either::Right(view! {
            <Icon glyph=LuLock class="text-private" />
            <span class="grow text-private">{format!("{} is private", stub.identifier)}</span>
        }),
    }
}
