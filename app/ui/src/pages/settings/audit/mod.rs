//! Every change in the company, as ids and field names.

mod filters;
mod row;
mod words;

use foldback_api::{get_audit_head, list_audit_events};
use foldback_model::audit::{AuditEvent, AuditHead, ListAuditEvents};
use foldback_model::companies::GetCompany;
use foldback_model::{ApiResult, CompanyId, IssueId};
use icondata_lu::LuScrollText;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::address::{parse_parameter, use_parameter};
use crate::components::{Empty, PageNumber, Pager, Section, use_page_number};
use crate::data::{Loaded, Records, Shows, part, use_query};
use crate::shell::SettingsFrame;
use filters::{Filters, parse_actor};
use row::{AuditRow, entity_subject, named_subject};

#[derive(Clone, PartialEq)]
struct Filter {
    action: String,
    entity: String,
    actor: String,
    page: PageNumber,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Log {
    events: Vec<AuditEvent>,
    has_more: bool,
    head: AuditHead,
}

impl Shows for Log {
    fn shows(&self, records: &mut Records) {
        for event in &self.events {
            records
                .people
                .extend(event.actor_type.subject(&event.actor_id));
            records.people.extend(entity_subject(event));
            records.people.extend(named_subject(event));
            if event.issue_identifier.is_some()
                && let Ok(id) = event.entity_id.parse::<IssueId>()
            {
                records.watch(id);
            }
        }
    }
}

async fn load(company_id: CompanyId, filter: Filter) -> ApiResult<Log> {
    let actor_id = parse_actor(&filter.actor)
        .map(|actor| actor.id())
        .unwrap_or_default();
    let request = ListAuditEvents {
        action: Vec::from_iter(parse_parameter("Action", &filter.action)?),
        entity_id: Vec::from_iter(parse_parameter("Task or id", &filter.entity)?),
        actor_id: Vec::from_iter(parse_parameter("Who", &actor_id)?),
        limit: filter.page.limit(),
        offset: filter.page.offset(),
        ..ListAuditEvents::of(company_id)
    };
    let (events, head) = futures::try_join!(
        list_audit_events(request),
        get_audit_head(GetCompany { company_id })
    )?;
    let (events, has_more) = PageNumber::cut(events);
    Ok(Log {
        events,
        has_more,
        head,
    })
}

#[component]
pub fn AuditPage() -> impl IntoView {
    let action = use_parameter("action");
    let entity = use_parameter("entity");
    let actor = use_parameter("actor");
    let page = use_page_number();
    let filter = move || Filter {
        action: action.get(),
        entity: entity.get(),
        actor: actor.get(),
        page: page.get(),
    };
    let query = use_query(filter, |shell, filter| load(shell.company.id, filter))
        .refresh_on(|change, _| change.activity().is_some());
    view! {
        <SettingsFrame
            title="Audit log"
            hint="Every change, to private work too. It holds ids and field names, never text."
        >
            <Loaded query let:log>
                <Entries log />
                <ChainHead log />
            </Loaded>
        </SettingsFrame>
    }
}

#[component]
fn Entries(log: Signal<Log>) -> impl IntoView {
    let events = part(log, |log| log.events.clone());
    let nothing = || {
        view! {
            <Empty glyph=LuScrollText>
                "No change matches these filters. A task that you cannot read is found by its id alone."
            </Empty>
        }
    };
    view! {
        <div class="grid grid-cols-1 gap-3">
            <Filters />
            <Show when=move || !events.read().is_empty() fallback=nothing>
                <div class="table-frame relative" tabindex="0" role="region" aria-label="Changes">
                    <table>
                        <thead>
                            <tr>
                                <th>"Change"</th>
                                <th>"To"</th>
                                <th>"Who"</th>
                                <th>"When"</th>
                            </tr>
                        </thead>
                        <tbody>
                            <For
                                each=move || events.get()
                                key=|event| (event.seq, event.issue_identifier.is_some())
                                let:event
                            >
                                <AuditRow event />
                            </For>
                        </tbody>
                    </table>
                </div>
            </Show>
            <Pager has_more=part(log, |log| log.has_more) />
        </div>
    }
}

#[component]
fn ChainHead(log: Signal<Log>) -> impl IntoView {
    let head = part(log, |log| log.head.clone());
    view! {
        <Show when=move || head.read().hash.is_some()>
            <Section title="Head of the chain">
                <p class="text-soft">
                    "This hash covers " {move || head.read().rows}
                    " rows. Keep it outside Foldback, and the operator can later check with "
                    <kbd class="font-mono text-xs">"foldback audit verify --head"</kbd>
                    " that none of them has changed."
                </p>
                <code class="notice plain text-xs select-all">{move || head.get().hash}</code>
            </Section>
        </Show>
    }
}
