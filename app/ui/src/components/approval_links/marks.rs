//! The signs of an approval's type and status.

use foldback_model::Choice;
use foldback_model::approvals::{ApprovalStatus, ApprovalType};
use icondata_lu::{
    LuBan, LuCheck, LuHourglass, LuMap, LuStamp, LuUndo2, LuUserPlus, LuWallet, LuX,
};
use leptos::prelude::*;

use crate::components::Icon;

pub(super) fn type_glyph(kind: ApprovalType) -> icondata_core::Icon {
    match kind {
        ApprovalType::HireAgent => LuUserPlus,
        ApprovalType::ApproveCeoStrategy => LuMap,
        ApprovalType::BudgetOverrideRequired => LuWallet,
        ApprovalType::RequestBoardApproval => LuStamp,
    }
}

#[component]
pub fn ApprovalBadge(#[prop(into)] status: Signal<ApprovalStatus>) -> impl IntoView {
    move || {
        let status = status.get();
        let glyph = match status {
            ApprovalStatus::Pending => LuHourglass,
            ApprovalStatus::RevisionRequested => LuUndo2,
            ApprovalStatus::Approved => LuCheck,
            ApprovalStatus::Rejected => LuX,
            ApprovalStatus::Cancelled => LuBan,
        };
        view! {
            <span class="badge bg-(--wash) text-(--tone)" data-approval=status.as_str()>
                <Icon glyph />
                {status.label()}
            </span>
        }
    }
}

/// A tile with the sign of the approval's type, in the colour of its status.
#[component]
pub fn ApprovalMark(
    kind: ApprovalType,
    #[prop(into)] status: Signal<ApprovalStatus>,
    /// `small` for the bare sign, `row-size` in a list, or classes of your own.
    #[prop(optional)]
    size: &'static str,
) -> impl IntoView {
    view! {
        <span
            class=format!("approval-mark {size}")
            title=kind.label()
            data-approval=move || status.get().as_str()
        >
            <Icon glyph=type_glyph(kind) />
        </span>
    }
}
