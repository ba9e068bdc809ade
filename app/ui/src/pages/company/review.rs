//! Who reads the private work that the user manages, and why.

use foldback_api::{list_access_review, revoke_grants};
use foldback_model::{ApiError, ApiResult, Choice, ListReview, ReviewRow, RevokeGrants, Workspace};
use leptos::prelude::*;

use crate::components::{
    Fields, Filters, Form, Heading, ago, checkbox, confirm_change, empty, keyed_rows, page_offset,
    pager, paging_limit,
};
use crate::directory::{Directory, or_none};
use crate::page::{Address, page};
use crate::screen::{Question, Then, screen};

#[component]
pub fn AccessReviewPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<ReviewRow>)> {
    let workspace = address.workspace().await?;
    let (subject_id, flagged) = (
        address.option("subjectId")?,
        address.option("flagged")?.unwrap_or_default(),
    );
    let (company_id, limit, offset) =
        (workspace.company.id, paging_limit(), page_offset(&address)?);
    Ok((
        workspace,
        list_access_review(ListReview {
            company_id,
            subject_id,
            flagged,
            limit,
            offset,
            cursor: None,
        })
        .await?,
    ))
}

fn view(workspace: &Workspace, mut rows: Vec<ReviewRow>, address: Address) -> AnyView {
    let (screen, company_id, pager) = (
        screen(),
        workspace.company.id,
        pager(&mut rows, &address, ["Previous", "Next"]),
    );
    let filters = Filters {
        path: workspace.path("access-review"),
        address: &address,
    };
    let subjects = workspace
        .directory
        .iter()
        .filter(|entry| entry.active)
        .map(|entry| (entry.subject.id(), entry.name.clone()));
    let who = filters.picker(
        "subjectId",
        "Person or agent",
        or_none("Everyone", subjects.collect()),
    );
    let flagged = filters.picker(
        "flagged",
        "Show",
        or_none("Every reason", vec![("true".into(), "Flagged only".into())]),
    );
    let export = |format: &str| {
        format!(
            "/api/companies/{company_id}/access-review{}",
            address.with("format", format)
        )
    };
    let (csv, json) = (export("csv"), export("json"));
    let submit = move |fields: Fields| async move {
        let request = RevokeGrants {
            company_id,
            grant_ids: fields.chosen("Grants")?,
            dry_run: false,
        };
        let title = match request.grant_ids.len() {
            0 => return Err(ApiError::invalid("Grants", "tick those to revoke first")),
            1 => "Revoke 1 grant?".into(),
            count => format!("Revoke {count} grants?"),
        };
        let question = Question {
            title,
            text: "They end at once.".into(),
            verb: "Revoke",
        };
        if !confirm_change(
            screen,
            question,
            revoke_grants(RevokeGrants {
                dry_run: true,
                ..request.clone()
            })
            .await?,
        )
        .await
        {
            return Ok(Then::Stay);
        }
        revoke_grants(request).await.map(|_| Then::Refresh)
    };
    let tasks = keyed_rows(
        rows.chunk_by(|a, b| a.issue_id == b.issue_id),
        |rows| rows[0].issue_id,
        task,
    );
    let content = if rows.is_empty() {
        empty("No private work that you manage matches these filters.")
    } else {
        view! {
            <Form verb="Revoke ticked grants" submit>
                {tasks}
            </Form>
        }
        .into_any()
    };
    view! {
        <Heading title="Access review">
            <a class="button" rel="external" href=csv>
                "Export CSV"
            </a>
            <a class="button" rel="external" href=json>
                "Export JSON"
            </a>
        </Heading>
        <p class="-mt-3 text-soft">
            "Who reads the private tasks that you manage, and why. An inherited grant is revoked where it was made."
        </p>
        <div role="search" class="filters">
            {who}
            {flagged}
        </div>
        {content}
        {pager}
    }
    .into_any()
}

fn task(rows: &[ReviewRow]) -> AnyView {
    let ReviewRow {
        identifier,
        title,
        inherits_hidden,
        ..
    } = rows[0].clone();
    let (href, label) = (format!("/issues/{identifier}"), identifier.clone());
    view! {
        <section aria-label=label class="rows">
            <a class="row bg-shade font-medium" href=href>
                <span class="hint shrink-0">{identifier}</span>
                <span class="truncate">{title}</span>
            </a>
            <ul class="py-1">{keyed_rows(rows.to_vec(), |row| row.grant_id, reason)}</ul>
            {inherits_hidden
                .then(|| {
                    view! {
                        <p class="hint px-3 py-1.5">
                            "More people inherit access from work above it that you cannot read."
                        </p>
                    }
                })}
        </section>
    }
    .into_any()
}

fn reason(row: ReviewRow) -> AnyView {
    let label = format!(
        "{}: {} on {}",
        row.subject_display_name,
        row.source.label(),
        row.identifier
    );
    let tick = (row.source.is_grant() && !row.inherited)
        .then(|| checkbox("Grants", row.grant_id.to_string(), label, false));
    let flags = [
        (row.old_assignment, "No longer assigned"),
        (row.suspended, "Suspended: the agent was changed"),
    ];
    let flags = flags.map(|(raised, text)| {
        raised.then(|| view! { <span class="badge bg-bad-wash text-bad">{text}</span> })
    });
    let review = row.suspended.then(|| {
        let href = format!("/agents/{}", row.subject_id);
        view! {
            <a class="link text-xs" href=href>
                "Review the change"
            </a>
        }
    });
    view! {
        <li class="flex min-h-7 flex-wrap items-center gap-x-3 px-3">
            <span class="flex w-4">{tick}</span>
            <span class="w-44 truncate">{row.subject_display_name}</span>
            <span class="hint grow">
                {row.source.label()} {row.inherited.then(|| format!(" · from {}", row.scope_name))}
                {row.expires_at.map(|end| (" · ends ", ago(end)))}
            </span>
            {flags}
            {review}
        </li>
    }
    .into_any()
}
