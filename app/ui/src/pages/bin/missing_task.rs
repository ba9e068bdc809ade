//! What the page of a task that is not found adds for someone who has that task in their bin.

use foldback_api::list_bin;
use foldback_model::bin::{BinEntry, BinKind, ListBin};
use foldback_model::{ApiResult, CompanyId};
use leptos::prelude::*;

use super::changes_bin;
use super::restoring::restore;
use crate::components::ActionButton;
use crate::data::{use_command, use_query};
use crate::lazy::on_demand;
use crate::overlays::use_overlays;

#[component]
pub fn RestoreOffer(identifier: String) -> impl IntoView {
    restore_offer(StoredValue::new(identifier))
}

on_demand!(
    fn restore_offer(identifier: StoredValue<String>) {
        view! { <Offer identifier=identifier.get_value() /> }
    }
);

async fn load(company_id: CompanyId, identifier: String) -> ApiResult<Vec<BinEntry>> {
    let Ok(task) = identifier.parse() else {
        return Ok(Vec::new());
    };
    let request = ListBin {
        company_id,
        kind: Some(BinKind::Task),
        issue_id: Some(task),
        limit: None,
        offset: None,
        cursor: None,
    };
    list_bin(request).await
}

#[component]
fn Offer(identifier: String) -> impl IntoView {
    let overlays = use_overlays();
    let query = use_query(
        move || identifier.clone(),
        |shell, identifier| load(shell.company.id, identifier),
    )
    .refresh_on(|change, _| changes_bin(change));
    let entry_id = move || Some(query.get()?.first()?.id);
    let action = use_command(move |_| restore(overlays, Vec::from_iter(entry_id())));
    view! {
        <Show when=move || entry_id().is_some()>
            <p class="flex flex-wrap items-center justify-center gap-3 p-4">
                "This task is in the bin." <ActionButton action>"Restore"</ActionButton>
            </p>
        </Show>
    }
}
