//! Approvals in lists, and the controls that link them to tasks.

use foldback_api::{link_approval, unlink_approval};
use foldback_model::approvals::{
    Approval, ApprovalStatus, LinkApproval, Relationship, UnlinkApproval,
};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, ApprovalId, Choice, IssueId, IssueRef, first_chars};
use leptos::prelude::*;

use super::{Button, Fields, Form, Select};
use crate::directory::{Directory, options_of};
use crate::screen::Then;

pub fn approval_title(approval: &Approval) -> String {
    let text = |field: &str| {
        approval.payload[field]
            .as_str()
            .filter(|text| !text.trim().is_empty())
    };
    match (approval.hired_agent_id(), text("name"), text("title")) {
        (Some(_), Some(name), _) => format!("Hire {name}"),
        (None, _, Some(title)) => first_chars(title, 200).into(),
        _ => approval.r#type.label().into(),
    }
}

pub fn approval_badge(status: ApprovalStatus) -> AnyView {
    let colours = match status {
        ApprovalStatus::Pending | ApprovalStatus::RevisionRequested => "bg-accent-wash text-accent",
        ApprovalStatus::Approved => "bg-good-wash text-good",
        ApprovalStatus::Rejected => "bg-bad-wash text-bad",
        ApprovalStatus::Cancelled => "",
    };
    view! { <span class=format!("badge {colours}")>{status.label()}</span> }.into_any()
}

/// One link, seen from either end: `far_end` shows the other.
pub fn link_row(
    workspace: &Workspace,
    (issue_id, approval_id): (IssueId, ApprovalId),
    relationship: Relationship,
    far_end: AnyView,
) -> AnyView {
    let action = move || async move {
        unlink_approval(UnlinkApproval {
            id: issue_id.into(),
            approval_id,
        })
        .await
        .map(|_| Then::Refresh)
    };
    let unlink = workspace.may_write().then(|| {
        view! {
            <Button class="quiet" action>
                "Unlink"
            </Button>
        }
    });
    view! {
        <li class="row">
            {far_end} <span class="hint ml-auto shrink-0">{relationship.label()}</span> {unlink}
        </li>
    }
    .into_any()
}

/// `far_end` is the field that picks the other end, and `ends` reads the pair from the form.
pub fn link_form(
    far_end: AnyView,
    ends: impl Fn(&Fields) -> ApiResult<(IssueRef, ApprovalId)> + Copy + Send + 'static,
) -> AnyView {
    let submit = move |fields: Fields| async move {
        let (id, approval_id) = ends(&fields)?;
        link_approval(LinkApproval {
            id,
            approval_id,
            relationship: fields.option("Relationship")?,
        })
        .await
        .map(|_| Then::Refresh)
    };
    view! {
        <Form verb="Link" inline=true submit>
            {far_end}
            <Select label="Relationship" options={options_of::<Relationship>()} />
        </Form>
        <p class="hint mt-2">
            "If you asked for the approval, only this task's readers will read it, even after unlinking."
        </p>
    }
    .into_any()
}
