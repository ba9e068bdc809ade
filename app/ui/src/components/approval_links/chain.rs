//! The line under a link that reads as a sentence: the task, how it relates to the approval, and who has the approval.

use foldback_model::approvals::{Approval, ApprovalStatus, Relationship};
use foldback_model::{Choice, Subject};
use icondata_lu::{LuBookOpen, LuCornerDownRight, LuHourglass, LuSprout, LuUsers};
use leptos::either::Either;
use leptos::prelude::*;

use crate::components::{Avatar, Icon, Name};
use crate::overlays::{Item, Mark};

/// The choices for a link, each with what it says.
pub(super) fn relationship_items() -> Vec<Item<Relationship>> {
    let described = [
        (Relationship::Blocks, "It needs the decision"),
        (Relationship::Source, "It led to this"),
        (Relationship::FollowUp, "It follows from the decision"),
        (Relationship::Context, "It is background"),
    ];
    let items = described.map(|(relationship, hint)| {
        let mark = Mark::Icon(relationship_glyph(relationship));
        Item::new(relationship, relationship.label())
            .hint(hint)
            .mark(mark)
    });
    items.into()
}

fn relationship_glyph(relationship: Relationship) -> icondata_core::Icon {
    match relationship {
        Relationship::Context => LuBookOpen,
        Relationship::Source => LuSprout,
        Relationship::Blocks => LuHourglass,
        Relationship::FollowUp => LuCornerDownRight,
    }
}

/// The words between the task and the approval.
pub(super) fn relationship_verb(
    relationship: Relationship,
    status: ApprovalStatus,
) -> &'static str {
    match relationship {
        Relationship::Context => "is context for",
        Relationship::Source => "led to",
        Relationship::Blocks if status.is_undecided() => "waits for",
        Relationship::Blocks => "waited for",
        Relationship::FollowUp => "follows from",
    }
}

/// An arrow with words on it. It is dashed while something waits along it.
#[component]
pub(super) fn Wire(#[prop(into)] waiting: Signal<bool>, children: Children) -> impl IntoView {
    view! {
        <span class="wire" data-waiting=move || waiting.get()>
            " "
            {children()}
            " "
            <span class="arrowhead" />
        </span>
    }
}

/// The last step: who must act on the approval, or who did.
#[component]
pub(super) fn Holder(approval: Signal<Approval>) -> impl IntoView {
    move || {
        let approval = approval.read();
        let decider = approval.decided_by_user_id.clone().map(Subject::User);
        let (words, holder) = match approval.status {
            ApprovalStatus::Pending => ("to be decided by", None),
            ApprovalStatus::RevisionRequested => ("to be revised by", approval.requester()),
            ApprovalStatus::Approved => ("approved by", Some(decider?)),
            ApprovalStatus::Rejected => ("rejected by", Some(decider?)),
            ApprovalStatus::Cancelled => return None,
        };
        let holder = match holder {
            Some(subject) => Either::Left(view! {
                <Avatar subject=subject.clone() size="small" />
                <span class="truncate">
                    <Name subject />
                </span>
            }),
            None => Either::Right(view! {
                <Icon glyph=LuUsers class="size-3.5 text-soft" />
                "the board"
            }),
        };
        let waiting = approval.status.is_undecided();
        Some(view! {
            <span class="step">
                <Wire waiting>
                    <span class="px-1.5">{words}</span>
                </Wire>
                <span class="node">{holder}</span>
            </span>
        })
    }
}
