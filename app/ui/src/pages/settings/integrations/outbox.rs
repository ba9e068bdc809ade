//! The messages that were sent, withheld or failed.

use foldback_api::list_deliveries;
use foldback_model::messaging::{Delivery, DeliveryStatus, ListDeliveries};
use foldback_model::{Choice, Subject};
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use serde::{Deserialize, Serialize};

use crate::address::{link_with, parse_parameter, use_parameter};
use crate::components::deliveries::DeliveryRows;
use crate::components::{PageNumber, Pager, Section, Tab, use_page_number};
use crate::data::{Change, Loaded, Query, Records, Shows, part, use_query};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Messages {
    deliveries: Vec<Delivery>,
    has_more: bool,
}

impl Shows for Messages {
    fn shows(&self, records: &mut Records) {
        for delivery in &self.deliveries {
            records
                .people
                .extend(delivery.recipient_user_id.clone().map(Subject::User));
            records
                .watched
                .extend(delivery.issue_id.map(|id| id.uuid()));
        }
    }
}

pub fn use_outbox() -> Query<Messages> {
    let status = use_parameter("status");
    let page = use_page_number();
    use_query(
        move || (status.get(), page.get()),
        |shell, (status, page)| async move {
            let request = ListDeliveries {
                status: parse_parameter("Status", &status)?,
                limit: page.limit(),
                offset: page.offset(),
                ..ListDeliveries::of(shell.company.id)
            };
            let (deliveries, has_more) = PageNumber::cut(list_deliveries(request).await?);
            Ok(Messages {
                deliveries,
                has_more,
            })
        },
    )
    .refresh_on(|change, _| change.task_id().is_some() || matches!(change, Change::Run { .. }))
}

#[component]
pub fn Outbox(query: Query<Messages>) -> impl IntoView {
    let on_change = Callback::new(move |()| query.refresh_soon());
    let content = move |messages: Signal<Messages>| {
        let deliveries = part(messages, |messages| messages.deliveries.clone());
        view! {
            <Section
                title="Outbox"
                hint="Access is checked as each message leaves. The outbox keeps no text."
            >
                <StatusTabs />
                <Show
                    when=move || !deliveries.read().is_empty()
                    fallback=|| view! { <p class="notice plain">"No messages."</p> }
                >
                    <DeliveryRows deliveries on_change />
                </Show>
                <Pager has_more=part(messages, |messages| messages.has_more) />
            </Section>
        }
    };
    view! { <Loaded query inline=true fallback=|| () children=content /> }
}

#[component]
fn StatusTabs() -> impl IntoView {
    let parameters = use_query_map();
    let status = use_parameter("status");
    let tab = move |value: &'static str, label: &'static str| {
        let href = Signal::derive(move || link_with(&parameters.read(), "status", value));
        view! {
            <Tab href current=Signal::derive(move || *status.read() == value)>
                {label}
            </Tab>
        }
    };
    let statuses = DeliveryStatus::ALL
        .iter()
        .map(|status| tab(status.as_str(), status.label()));
    view! {
        <nav aria-label="Status" class="tabs">
            {tab("", "All")}
            {statuses.collect_view()}
        </nav>
    }
}
