//! The approvals that a task is linked to.

use foldback_model::{ApiError, Approval, Choice, Issue, LinkedApproval, Workspace};
use leptos::prelude::*;

use crate::components::{
    Fields, Section, Select, approval_badge, approval_title, keyed_rows, link_form, link_row,
};
use crate::directory::{Directory, or_none};
use crate::pages::approvals::request_form;

/// `others` are the company's latest. An older one is linked from its own page.
pub fn view(
    workspace: &Workspace,
    issue: &Issue,
    linked: Vec<LinkedApproval>,
    others: &[Approval],
) -> AnyView {
    let option = |approval: &Approval| {
        (
            approval.id.to_string(),
            format!(
                "{} ({})",
                approval_title(approval),
                approval.status.label().to_lowercase()
            ),
        )
    };
    let candidates = others.iter().map(option).collect();
    if linked.is_empty() && !workspace.may_write() {
        return ().into_any();
    }
    let id = issue.id;
    let row = |LinkedApproval {
                   approval,
                   relationship,
                   ..
               }| {
        let (href, title) = (
            format!("/approvals/{}", approval.id),
            approval_title(&approval),
        );
        let far_end = view! {
            <a class="link truncate" href=href>
                {title}
            </a>
            {approval_badge(approval.status)}
        };
        link_row(
            workspace,
            (id, approval.id),
            relationship,
            far_end.into_any(),
        )
    };
    let rows = (!linked.is_empty()).then(
        || view! { <ul class="rows">{keyed_rows(linked, |link| link.approval.id, row)}</ul> },
    );
    let actions = workspace.may_write().then(|| {
        let ends = move |fields: &Fields| {
            Ok((
                id.into(),
                fields
                    .option("Approval")?
                    .ok_or_else(|| ApiError::invalid("Approval", "choose one first"))?,
            ))
        };
        let link = link_form(
            "Link an approval",
            view! { <Select label="Approval" options=or_none("Choose…", candidates) /> }.into_any(),
            ends,
        );
        let hire = format!("{}?task={}", workspace.path("agents/new"), issue.identifier);
        view! {
            <div class="actions">
                {request_form(workspace, Some(id))} {link} <a class="button" href=hire>
                    "Hire for this task"
                </a>
            </div>
        }
    });
    view! { <Section title="Approvals">{rows} {actions}</Section> }.into_any()
}
