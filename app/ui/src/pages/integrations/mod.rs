//! Everything outside that gets open work: plugins, chat, and the record of what was sent.

mod channels;
mod plugins;
mod receivers;

use foldback_api::{list_deliveries, list_plugins, list_receivers};
use foldback_model::ApiResult;
use foldback_model::companies::GetCompany;
use foldback_model::messaging::{Delivery, DeliveryStatus, ListDeliveries, Receiver};
use foldback_model::overview::Workspace;
use foldback_model::plugins::Plugin;
use leptos::prelude::*;

use crate::components::{
    Filters, Heading, Secret, Section, delivery_rows, empty, page_offset, pager, paging_limit,
};
use crate::directory::{Directory, options_of, or_none};
use crate::page::{Address, page};

type Data = (Vec<Plugin>, Vec<Receiver>, Vec<Delivery>);

#[component]
pub fn IntegrationsPage() -> impl IntoView {
    page(load, view)
}

async fn load(address: Address) -> ApiResult<(Workspace, Data)> {
    let workspace = address.workspace().await?;
    let company_id = workspace.company.id;
    let status = address.option("status")?;
    let offset = page_offset(&address)?;
    let data = futures::try_join!(
        list_plugins(GetCompany { company_id }),
        list_receivers(GetCompany { company_id }),
        list_deliveries(ListDeliveries {
            company_id,
            status,
            limit: paging_limit(),
            offset,
            cursor: None
        })
    )?;
    Ok((workspace, data))
}

fn view(
    workspace: &Workspace,
    (plugins, receivers, mut deliveries): Data,
    address: Address,
) -> AnyView {
    let pager = pager(&mut deliveries, &address, ["Newer", "Older"]);
    let filters = Filters {
        path: workspace.path("integrations"),
        address: &address,
    };
    let filter = filters.picker(
        "status",
        "Status",
        or_none("Any status", options_of::<DeliveryStatus>()),
    );
    let rows = if deliveries.is_empty() {
        empty("No messages.")
    } else {
        delivery_rows(workspace, deliveries)
    };
    view! {
        <div class="grid max-w-3xl grid-cols-1 gap-8">
            <Heading title="Integrations" />
            <div class="sticky top-2 z-5 empty:hidden">
                <Secret label="New secret" />
            </div>
            {plugins::view(workspace, plugins)}
            {receivers::view(workspace, receivers)}
            <Section
                title="Outbox"
                hint="Access is checked as each message leaves. The outbox keeps no text."
            >
                <div class="w-40">{filter}</div>
                {rows}
                {pager}
            </Section>
        </div>
    }
    .into_any()
}
