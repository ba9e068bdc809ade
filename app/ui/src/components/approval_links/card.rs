//! One link as a card. Its head shows the far end, and its foot how the two relate.

use foldback_api::{link_approval, unlink_approval};
use foldback_model::approvals::{
    Approval, ApprovalStatus, LinkApproval, Relationship, UnlinkApproval,
};
use foldback_model::issues::Issue;
use foldback_model::{Choice, Subject};
use icondata_lu::{LuChevronDown, LuUnlink};
use leptos::either::Either;
use leptos::ev::MouseEvent;
use leptos::prelude::*;

use super::chain::{Holder, Wire, relationship_items, relationship_verb};
use super::linking::RESTRICTS;
use super::marks::{ApprovalBadge, ApprovalMark};
use crate::components::{
    Ago, Avatar, Icon, IconButton, Name, PickerButton, PrivateBadge, StatusIcon,
};
use crate::data::part;
use crate::dom;
use crate::overlays::{Picker, Question, use_overlays};
use crate::store::use_store;

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub task: Signal<Issue>,
    pub approval: Signal<Approval>,
    pub relationship: Signal<Relationship>,
    /// Loads the links again.
    pub on_change: Callback<()>,
}

/// The page that a card is on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SeenFrom {
    Task,
    Approval,
}

#[component]
pub(super) fn LinkCard(link: Link, seen_from: SeenFrom) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let status = part(link.approval, |approval| approval.status);
    let is_unlinked = RwSignal::new(false);
    let unlink = move |_| {
        let request = UnlinkApproval {
            id: link.task.read_untracked().id.into(),
            approval_id: link.approval.read_untracked().id,
        };
        is_unlinked.set(true);
        overlays.spawn(async move {
            let outcome = unlink_approval(request).await;
            is_unlinked.try_set(outcome.is_ok());
            link.on_change.try_run(());
            outcome.map(drop)
        });
    };
    let (head, task_name, approval_name) = match seen_from {
        SeenFrom::Task => (
            Either::Left(view! { <ApprovalHead approval=link.approval /> }),
            "This task".to_owned(),
            "the approval",
        ),
        SeenFrom::Approval => (
            Either::Right(view! { <TaskHead task=link.task /> }),
            link.task.read_untracked().identifier.clone(),
            "this approval",
        ),
    };
    let kind = link.approval.read_untracked().r#type;
    view! {
        <li
            class="link-card"
            hidden=move || is_unlinked.get()
            data-approval=move || status.get().as_str()
        >
            <div class="flex items-start gap-3 p-3">
                {head} <Show when=move || store.may_write()>
                    <IconButton
                        glyph=LuUnlink
                        label="Unlink"
                        class="-my-0.5 -mr-1"
                        on:click=unlink
                    />
                </Show>
            </div>
            <div class="chain">
                <span class="node">
                    <span aria-hidden="true" class="flex *:size-3.5">
                        <StatusIcon status=part(link.task, |task| task.status) />
                    </span>
                    {task_name}
                </span>
                <span class="step">
                    <RelationshipWire link />
                    <span class="node">
                        <ApprovalMark kind status size="small" />
                        {approval_name}
                    </span>
                </span>
                <Holder approval=link.approval />
            </div>
        </li>
    }
}

#[component]
fn ApprovalHead(approval: Signal<Approval>) -> impl IntoView {
    let first = approval.get_untracked();
    let status = part(approval, |approval| approval.status);
    let requester = first.requester().map(|subject| {
        view! {
            " by "
            <Name subject />
        }
    });
    let objection = move || {
        let approval = approval.read();
        let was_refused = matches!(
            approval.status,
            ApprovalStatus::RevisionRequested | ApprovalStatus::Rejected
        );
        if !was_refused {
            return None;
        }
        let note = approval.decision_note.clone()?;
        Some(
            view! { <p class="mt-1.5 line-clamp-2 border-l-2 border-(--tone) pl-2.5 wrap-anywhere">{note}</p> },
        )
    };
    view! {
        <ApprovalMark kind=first.r#type status />
        <div class="min-w-0 grow">
            <div class="flex flex-wrap items-center gap-x-2 gap-y-1">
                <a class="card-title" href=format!("/approvals/{}", first.id)>
                    {move || approval.read().title()}
                </a>
                <ApprovalBadge status />
                {move || {
                    approval.read().visibility.is_private().then(|| view! { <PrivateBadge /> })
                }}
            </div>
            <p class="hint mt-0.5">
                {first.r#type.label()} " · asked " <Ago time=first.created_at /> {requester}
            </p>
            {objection}
        </div>
    }
}

#[component]
fn TaskHead(task: Signal<Issue>) -> impl IntoView {
    let identifier = task.read_untracked().identifier.clone();
    let status = part(task, |task| task.status);
    let assignee = move || {
        let task = task.read();
        let subject = Subject::either(task.assignee_user_id.as_deref(), task.assignee_agent_id)?;
        Some(view! {
            " · "
            <Avatar subject=subject.clone() size="small" />
            <span class="truncate">
                <Name subject />
            </span>
        })
    };
    view! {
        <span
            aria-hidden="true"
            class="grid size-9 shrink-0 place-items-center rounded-lg border bg-shade"
        >
            <StatusIcon status />
        </span>
        <div class="min-w-0 grow">
            <div class="flex flex-wrap items-center gap-x-2 gap-y-1">
                <a class="card-title" href=format!("/issues/{identifier}")>
                    {move || task.read().title.clone()}
                </a>
                {move || task.read().visibility.is_private().then(|| view! { <PrivateBadge /> })}
            </div>
            <p class="hint mt-0.5 flex items-center gap-1.5">
                <span class="shrink-0">{move || status.get().label()}</span>
                {assignee}
            </p>
        </div>
    }
}

/// The arrow from the task to the approval. Its words open a picker that changes them.
#[component]
fn RelationshipWire(link: Link) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    // A choice shows at once, until the stored one changes or the server refuses it.
    let shown = RwSignal::new(link.relationship.get_untracked());
    Effect::new(move || shown.set(link.relationship.get()));

    let open = move |click: MouseEvent| {
        let task = link.task.get_untracked();
        let approval = link.approval.get_untracked();
        let before = shown.get_untracked();
        let picker = Picker::new("Relationship", relationship_items()).current(before);
        let choice = picker.pick(overlays, dom::pressed(&click));
        overlays.spawn(async move {
            let Some(chosen) = choice.await.filter(|chosen| *chosen != before) else {
                return Ok(());
            };
            // Changing a link counts as making it, which restricts an approval of one's own.
            let is_mine = approval.requested_by_user_id == Some(store.me().id());
            let would_hide =
                is_mine && task.visibility.is_private() && !approval.visibility.is_private();
            let question =
                Question::new("Make this approval private?", "Change the link").text(RESTRICTS);
            if would_hide && !overlays.confirm(question).await {
                return Ok(());
            }
            shown.try_set(chosen);
            let request = LinkApproval {
                id: task.id.into(),
                approval_id: approval.id,
                relationship: Some(chosen),
            };
            let outcome = link_approval(request).await;
            if outcome.is_err() {
                shown.try_set(before);
            }
            link.on_change.try_run(());
            outcome.map(drop)
        });
    };
    let status = part(link.approval, |approval| approval.status);
    let waiting =
        Signal::derive(move || shown.get() == Relationship::Blocks && status.get().is_undecided());
    let is_read_only = Signal::derive(move || !store.may_write());
    view! {
        <Wire waiting>
            <PickerButton
                label="Relationship"
                class="wire-button"
                disabled=is_read_only
                on:click=open
            >
                {move || relationship_verb(shown.get(), status.get())}
                {move || {
                    store.may_write().then(|| view! { <Icon glyph=LuChevronDown class="size-3" /> })
                }}
            </PickerButton>
        </Wire>
    }
}
