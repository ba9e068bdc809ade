//! The approvals that a task is linked to.

use foldback_api::{list_approvals, list_issue_approvals};
use foldback_model::{
    ApiError, ApiResult, Choice, Issue, Limit, LinkedApproval, ListApprovals, ListIssueApprovals, Workspace,
};
use leptos::prelude::*;

use crate::components::{Fields, Section, Select, approval_badge, approval_title, link_form, link_row};
use crate::directory::{Directory, Options, or_none};
use crate::pages::approvals::request_form;

#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Links {
    linked: Vec<LinkedApproval>,
    /// The company's latest. An older one is linked from its own page.
    candidates: Options,
}

pub async fn load(issue: &Issue) -> ApiResult<Links> {
    let (linked, mut latest) = futures::try_join!(
        list_issue_approvals(ListIssueApprovals {
            id: issue.id.into(),
            limit: Some(Limit::clamped(i32::MAX)),
            offset: None,
            cursor: None
        }),
        list_approvals(ListApprovals {
            company_id: issue.company_id,
            limit: Some(Limit::clamped(50)),
            ..Default::default()
        }),
    )?;
    latest.retain(|approval| linked.iter().all(|link| link.approval.id != approval.id));
    let option =
        |approval| (approval, format!("{} ({})", approval_title(approval), approval.status.label().to_lowercase()));
    let candidates = latest.iter().map(option).map(|(approval, label)| (approval.id.to_string(), label)).collect();
    Ok(Links { linked, candidates })
}

pub fn view(workspace: &Workspace, issue: &Issue, Links { linked, candidates }: Links) -> AnyView {
    if linked.is_empty() && !workspace.may_write() {
        return ().into_any();
    }
    let id = issue.id;
    let row = |LinkedApproval { approval, relationship, .. }| {
        let (href, title) = (format!("/approvals/{}", approval.id), approval_title(&approval));
        let far_end = view! { <a class="link truncate" href=href>{title}</a> {approval_badge(approval.status)} };
        link_row(workspace, (id, approval.id), relationship, far_end.into_any())
    };
    let rows =
        (!linked.is_empty()).then(|| view! { <ul class="rows">{linked.into_iter().map(row).collect_view()}</ul> });
    let actions = workspace.may_write().then(|| {
        let ends = move |fields: &Fields| {
            Ok((id.into(), fields.option("Approval")?.ok_or_else(|| ApiError::invalid("Approval", "choose one first"))?))
        };
        let link = link_form("Link an approval", view! { <Select label="Approval" options=or_none("Choose…", candidates) /> }.into_any(), ends);
        let hire = format!("{}?task={}", workspace.path("agents/new"), issue.identifier);
        view! { <div class="actions">{request_form(workspace, Some(id))} {link} <a class="button" href=hire>"Hire for this task"</a></div> }
    });
    view! { <Section title="Approvals">{rows} {actions}</Section> }.into_any()
}
