//! What waits for the reader, and why.

use foldback_api::get_attention;
use foldback_model::overview::{Attention, AttentionItem, GetAttention, Severity, Workspace};
use foldback_model::{ApiResult, Choice};
use leptos::prelude::*;

use crate::components::{
    Heading, ago, empty, keyed_rows, page_offset, pager, paging_limit, private_badge,
};
use crate::page::{Address, page};
use crate::pages::agents::pending_change;

#[component]
pub fn InboxPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Attention)> {
    let workspace = address.workspace().await?;
    let request = GetAttention {
        company_id: workspace.company.id,
        limit: paging_limit(),
        offset: page_offset(&address)?,
        cursor: None,
    };
    Ok((workspace, get_attention(request).await?))
}

fn view(
    workspace: &Workspace,
    Attention {
        total_count,
        mut items,
        ..
    }: Attention,
    address: Address,
) -> AnyView {
    let pager = pager(&mut items, &address, ["Newer", "Older"]);
    let rows = if items.is_empty() {
        empty("Nothing needs you.")
    } else {
        view! {
            <ul class="rows">
                {keyed_rows(items, |item| item.id.clone(), |item| row(workspace, item))}
            </ul>
        }
        .into_any()
    };
    view! {
        <Heading title="Inbox">
            <span class="text-soft">{format!("{total_count} waiting")}</span>
        </Heading>
        {rows}
        {pager}
    }
    .into_any()
}

fn row(workspace: &Workspace, item: AttentionItem) -> AnyView {
    let change = item.trust.as_ref().map(|trust| {
        view! {
            <div class="grid grid-cols-1 gap-3 px-3 pb-3 sm:pl-32">
                {pending_change(workspace, trust)}
            </div>
        }
    });
    let why_class = if change.is_some() {
        "hint"
    } else {
        "hint truncate"
    };
    let colours = if item.severity == Severity::High {
        "bg-accent-wash text-accent"
    } else {
        ""
    };
    let context = item.related_issue.as_ref().map(|task| {
        if task.id.uuid() == item.subject.id {
            format!("{} · ", task.identifier)
        } else {
            format!("{} {} · ", task.identifier, task.title)
        }
    });
    view! {
        <li>
            <a class="row py-2.5" href=item.subject.href>
                <span class=format!(
                    "badge w-26 justify-center {colours}",
                )>{item.source_kind.label()}</span>
                <span class="grid min-w-0 grow grid-cols-1">
                    <span class="truncate font-medium">{item.subject.title}</span>
                    <span class=why_class>{context} {item.why_now}</span>
                </span>
                {private_badge(item.visibility)}
                <span class="hint max-sm:hidden">{ago(item.activity_at)}</span>
            </a>
            {change}
        </li>
    }
    .into_any()
}
