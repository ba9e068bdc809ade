//! The approvals inbox.

use foldback_api::list_approvals;
use foldback_model::approvals::{Approval, ApprovalStatus, ListApprovals};
use foldback_model::overview::Workspace;
use foldback_model::{ApiResult, Choice};
use leptos::prelude::*;

use super::request_form;
use crate::components::{
    Heading, ago, approval_badge, approval_title, empty, keyed_rows, page_offset, pager,
    paging_limit, person, private_badge,
};
use crate::directory::Directory;
use crate::page::{Address, page};

#[component]
pub fn ApprovalListPage() -> impl IntoView {
    page(load, view)
}

fn shows_settled(address: &Address) -> bool {
    address.text("show") == "settled"
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<Approval>)> {
    let workspace = address.workspace().await?;
    let status = ApprovalStatus::ALL
        .iter()
        .copied()
        .filter(|status| status.is_undecided() != shows_settled(&address))
        .collect();
    let company_id = workspace.company.id;
    let limit = paging_limit();
    let offset = page_offset(&address)?;
    Ok((
        workspace,
        list_approvals(ListApprovals {
            company_id,
            status,
            limit,
            offset,
            cursor: None,
        })
        .await?,
    ))
}

fn view(workspace: &Workspace, mut approvals: Vec<Approval>, address: Address) -> AnyView {
    let settled = shows_settled(&address);
    let pager = pager(&mut approvals, &address, ["Newer", "Older"]);
    let row = |approval: Approval| {
        view! {
            <li>
                <a class="row" href=format!("/approvals/{}", approval.id)>
                    <span class="truncate font-medium">{approval_title(&approval)}</span>
                    {approval_badge(approval.status)}
                    <span class="ml-auto text-soft max-sm:hidden">
                        {approval.requester().map(|requester| person(workspace, &requester))}
                    </span>
                    {private_badge(approval.visibility)}
                    <span class="hint w-20 shrink-0 text-right max-sm:ml-auto">
                        {ago(approval.created_at)}
                    </span>
                </a>
            </li>
        }
    };
    let rows = match (approvals.is_empty(), settled) {
        (true, false) => empty("Nothing is waiting for a decision."),
        (true, true) => empty("Nothing has been settled yet."),
        (false, _) => {
            view! { <ul class="rows">{keyed_rows(approvals, |approval| approval.id, row)}</ul> }
                .into_any()
        }
    };
    let tab = |label, query, current: bool| {
        let href = format!("{}{query}", workspace.path("approvals"));
        view! {
            <a class="tab" aria-current=current.then_some("page") href=href>
                {label}
            </a>
        }
    };
    let waiting = tab("Waiting", "", !settled);
    let settled = tab("Settled", "?show=settled", settled);
    view! {
        <Heading title="Approvals">
            <nav aria-label="Show" class="tabs">
                {waiting}
                {settled}
            </nav>
        </Heading>
        {workspace.may_write().then(|| request_form(workspace, None))}
        {rows}
        {pager}
    }
    .into_any()
}
