//! Who reads the private work that the user manages, and why.

use foldback_api::{list_access_review, revoke_grants};
use foldback_model::oversight::{ListReview, ReviewRow, RevokeGrants};
use foldback_model::overview::Workspace;
use foldback_model::{ApiError, ApiResult, Choice, CompanyId, GrantId, Subject};
use leptos::prelude::*;

use crate::components::{
    Ending, Fields, Filters, Form, Heading, Scope, ago, checkbox, confirm_change, confirm_ending,
    empty, keyed_rows, page_offset, pager, paging_limit,
};
use crate::directory::{Directory, or_none};
use crate::page::{Address, page};
use crate::screen::{Question, Screen, Then, screen};

#[component]
pub fn AccessReviewPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Vec<ReviewRow>)> {
    let workspace = address.workspace().await?;
    let subject_id = address.option("subjectId")?;
    let flagged = address.option("flagged")?.unwrap_or_default();
    let company_id = workspace.company.id;
    let limit = paging_limit();
    let offset = page_offset(&address)?;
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
    let screen = screen();
    let company_id = workspace.company.id;
    let pager = pager(&mut rows, &address, ["Previous", "Next"]);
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
    let csv = export("csv");
    let json = export("json");
    let listed = rows.clone();
    let submit = move |fields: Fields| revoke(screen, company_id, listed.clone(), fields);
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

async fn revoke(
    screen: Screen,
    company_id: CompanyId,
    rows: Vec<ReviewRow>,
    fields: Fields,
) -> ApiResult<Then> {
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
        text: "Revoking takes effect at once. Whoever holds another reason keeps their access."
            .into(),
        verb: "Revoke",
    };
    let change = revoke_grants(RevokeGrants {
        dry_run: true,
        ..request.clone()
    })
    .await?;
    if let Some((scope, subject)) = sole_holder(&rows, &request.grant_ids) {
        match confirm_ending(screen, question, change, scope, &subject).await? {
            Ending::Cancelled => return Ok(Then::Stay),
            Ending::Removed => return Ok(Then::Refresh),
            Ending::OneReason => {}
        }
    } else if !confirm_change(screen, question, change).await {
        return Ok(Then::Stay);
    }
    revoke_grants(request).await.map(|_| Then::Refresh)
}

/// The task and the holder of these grants, if they all have the same. Only then can one removal stand in for them.
fn sole_holder(rows: &[ReviewRow], grant_ids: &[GrantId]) -> Option<(Scope, Subject)> {
    let mut ticked = rows
        .iter()
        .filter(|row| !row.inherited && grant_ids.contains(&row.grant_id));
    let first = ticked.next()?;
    if ticked.any(|row| row.issue_id != first.issue_id || row.subject_id != first.subject_id) {
        return None;
    }
    let subject = Subject::parse(first.subject_type, &first.subject_id.parse().ok()?).ok()?;
    Some((Scope::Task(first.issue_id), subject))
}

fn task(rows: &[ReviewRow]) -> AnyView {
    let ReviewRow {
        identifier,
        title,
        inherits_hidden,
        ..
    } = rows[0].clone();
    let href = format!("/issues/{identifier}");
    let label = identifier.clone();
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
        <li class="flex items-start gap-3 px-3 py-1">
            <span class="flex h-5 w-4 shrink-0 items-center">{tick}</span>
            <div class="flex min-w-0 grow flex-wrap items-center gap-x-3 gap-y-0.5">
                <span class="w-44 truncate">{row.subject_display_name}</span>
                <span class="hint grow">
                    {row.source.label()}
                    {row.inherited.then(|| format!(" · from {}", row.scope_name))}
                    {row.expires_at.map(|end| (" · ends ", ago(end)))}
                </span>
                {flags}
                {review}
            </div>
        </li>
    }
    .into_any()
}
