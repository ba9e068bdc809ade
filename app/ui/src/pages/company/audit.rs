use foldback_api::{get_audit_head, list_audit_events};
use foldback_model::ApiResult;
use foldback_model::audit::{AuditEvent, AuditHead, ListAuditEvents};
use foldback_model::companies::GetCompany;
use foldback_model::overview::Workspace;
use leptos::prelude::*;

use crate::components::{
    Filters, Heading, Section, ago, empty, field_name, keyed_rows, page_offset, pager,
    paging_limit, person,
};
use crate::directory::{Directory, or_none, parse_subject, subject_value};
use crate::page::{Address, page};

type Data = (Vec<AuditEvent>, AuditHead);

#[component]
pub fn AuditPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let limit = paging_limit();
    let offset = page_offset(&address)?;
    let action = Vec::from_iter(address.option("action")?);
    let entity_id = Vec::from_iter(address.option("entity")?);
    let actor_id = Vec::from_iter(
        parse_subject(&address.text("actor")).and_then(|actor| actor.id().parse().ok()),
    );
    let events = list_audit_events(ListAuditEvents {
        company_id,
        action,
        entity_id,
        actor_id,
        limit,
        offset,
        cursor: None,
    })
    .await?;
    Ok((
        workspace,
        (events, get_audit_head(GetCompany { company_id }).await?),
    ))
}

fn view(workspace: &Workspace, (mut events, head): Data, address: Address) -> AnyView {
    let pager = pager(&mut events, &address, ["Newer", "Older"]);
    let filters = Filters {
        path: workspace.path("audit"),
        address: &address,
    };
    let actors = workspace
        .directory
        .iter()
        .map(|entry| (subject_value(&entry.subject), entry.name.clone()))
        .collect();
    let rows = if events.is_empty() {
        empty("No change matches these filters.")
    } else {
        view! {
            <ul class="rows">
                {keyed_rows(events, |event| event.id, |event| row(workspace, event))}
            </ul>
        }
        .into_any()
    };
    let head = head.hash.map(|hash| {
        let hint = format!("This hash covers {} rows. Keep it outside Foldback, and the operator can later check with foldback audit verify --head that none of them has changed.", head.rows);
        view! {
            <Section title="Head of the chain">
                <p class="-mt-2 text-soft">{hint}</p>
                <code class="text-xs wrap-anywhere select-all">{hash}</code>
            </Section>
        }
    });
    let glass = format!("{}?action=issue.break_glass_read", workspace.path("audit"));
    view! {
        <Heading title="Audit log">
            <a class="button" href=glass>
                "Break-glass reads"
            </a>
        </Heading>
        <p class="-mt-3 text-soft">
            "Every change, to private work too. It holds ids and field names, never text."
        </p>
        <div role="search" class="filters">
            {filters.text("action", "Action", "An action, such as issue.created")}
            {filters.text("entity", "Entity", "The id of a task, project, agent or person")}
            {filters.picker("actor", "Actor", or_none("Anyone", actors))}
        </div>
        {rows}
        {pager}
        {head}
    }
    .into_any()
}

fn row(workspace: &Workspace, event: AuditEvent) -> AnyView {
    let actor = event.actor_type.subject(&event.actor_id);
    let named = |id: &str| {
        workspace
            .directory
            .iter()
            .find(|entry| entry.subject.id() == id)
            .map(|entry| entry.name.clone())
    };
    let entity = named(&event.entity_id).unwrap_or_else(|| {
        field_name(&[event.entity_type.replace("issue", "task").replace('_', " ")])
    });
    let entity = match event.entity_type.as_str() {
        kind @ ("issue" | "project" | "agent" | "approval") => view! {
            <a class="link" href=format!("/{kind}s/{}", event.entity_id)>
                {entity}
            </a>
        }
        .into_any(),
        _ => entity.into_any(),
    };
    let fields = event.details["fields"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|field| field.as_str().map(String::from));
    let values = ["role", "visibility", "source"]
        .into_iter()
        .filter_map(|key| event.details[key].as_str().map(String::from));
    let details: Vec<_> = fields
        .chain(event.details["subjectId"].as_str().and_then(named))
        .chain(values)
        .collect();
    view! {
        <li class="row flex-wrap">
            <span class="w-40 shrink-0">
                {actor
                    .map_or(
                        if event.actor_id == "operator" { "Operator" } else { "Foldback" }
                            .into_any(),
                        |actor| person(workspace, &actor),
                    )}
            </span>
            <code class="w-52 shrink-0 text-xs">{event.action}</code>
            <span class="w-28 shrink-0 truncate" title=event.entity_id>
                {entity}
            </span>
            <span class="hint flex-1 truncate">{details.join(", ")}</span>
            <span class="hint">{ago(event.created_at)}</span>
        </li>
    }
    .into_any()
}
