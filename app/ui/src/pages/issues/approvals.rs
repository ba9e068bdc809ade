//! The approvals that a task is linked to.

use foldback_api::list_approvals;
use foldback_model::approvals::{Approval, LinkedApproval, ListApprovals};
use foldback_model::issues::Issue;
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Choice, CompanyId, IssueId, Limit};
use leptos::prelude::*;

use crate::components::{
    Fields, Section, Select, approval_badge, approval_title, keyed_rows, link_form, link_row,
    query_link,
};
use crate::directory::{Directory, or_none};
use crate::page::Address;
use crate::pages::approvals::request_form;

/// The company's latest, while `?link=` opens the form that offers them. An older one is linked from its own page.
pub async fn load_linkable(
    company_id: CompanyId,
    address: &Address,
) -> ApiResult<Option<Vec<Approval>>> {
    if address.text("link").is_empty() {
        return Ok(None);
    }
    let latest = ListApprovals {
        limit: Some(Limit::clamped(50)),
        ..ListApprovals::of(company_id)
    };
    list_approvals(latest).await.map(Some)
}

fn link_card(id: IssueId, mut linkable: Vec<Approval>, linked: &[LinkedApproval]) -> AnyView {
    linkable.retain(|approval| linked.iter().all(|link| link.approval.id != approval.id));
    let option = |approval: &Approval| {
        let status = approval.status.label().to_lowercase();
        let text = format!("{} ({status})", approval_title(approval));
        (approval.id.to_string(), text)
    };
    let options = or_none("Choose…", linkable.iter().map(option).collect());
    let ends = move |fields: &Fields| {
        let chosen = fields.option("Approval")?;
        let approval_id =
            chosen.ok_or_else(|| ApiError::invalid("Approval", "choose one first"))?;
        Ok((id.into(), approval_id))
    };
    let form = link_form(
        view! { <Select label="Approval" options /> }.into_any(),
        ends,
    );
    view! { <div class="card bg-shade p-4">{form}</div> }.into_any()
}

pub fn view(
    workspace: &Workspace,
    issue: &Issue,
    linked: Vec<LinkedApproval>,
    linkable: Option<Vec<Approval>>,
    address: &Address,
) -> AnyView {
    if linked.is_empty() && !workspace.may_write() {
        return ().into_any();
    }
    let id = issue.id;
    let card = match linkable {
        Some(linkable) if workspace.may_write() => Some(link_card(id, linkable, &linked)),
        _ => None,
    };
    let row = |LinkedApproval {
                   approval,
                   relationship,
                   ..
               }| {
        let href = format!("/approvals/{}", approval.id);
        let title = approval_title(&approval);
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
        let link = match card {
            Some(_) => query_link("Stop linking", address.with("link", "")),
            None => query_link("Link an approval", address.with("link", "approval")),
        };
        let hire = format!("{}?task={}", workspace.path("agents/new"), issue.identifier);
        view! {
            <div class="actions">
                {request_form(workspace, Some(id))} {link} <a class="button" href=hire>
                    "Hire for this task"
                </a>
            </div>
        }
    });
    view! { <Section title="Approvals">{rows} {actions} {card}</Section> }.into_any()
}
