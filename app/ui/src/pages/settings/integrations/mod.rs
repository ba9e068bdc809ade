//! Everything outside that gets open work: chat, plugins, and the record of what was sent.

mod channels;
mod connect;
mod outbox;
mod parts;
mod plugins;
mod receivers;

use foldback_api::{list_plugins, list_receivers};
use foldback_model::companies::GetCompany;
use foldback_model::messaging::Receiver;
use foldback_model::plugins::Plugin;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::keys::Secret;
use crate::data::{Loaded, Query, use_query};
use crate::shell::SettingsFrame;
use outbox::{Outbox, use_outbox};
use plugins::Plugins;
use receivers::Receivers;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Integrations {
    receivers: Vec<Receiver>,
    plugins: Vec<Plugin>,
}

shows!(Integrations);

/// What the parts of the page share.
#[derive(Clone, Copy)]
struct PageState {
    query: Query<Integrations>,
    outbox: Query<outbox::Messages>,
    /// The token or the signing secret that was just made.
    secret: RwSignal<Option<String>>,
}

#[component]
pub fn IntegrationsPage() -> impl IntoView {
    let query = use_query(
        || (),
        |shell, ()| async move {
            let company = GetCompany {
                company_id: shell.company.id,
            };
            let (plugins, receivers) =
                futures::try_join!(list_plugins(company.clone()), list_receivers(company))?;
            Ok(Integrations { receivers, plugins })
        },
    )
    // The socket says nothing of integrations, so any sign of a colleague at work is a reason to look again.
    .refresh_on(|change, _| change.changes_task_row());
    let page = PageState {
        query,
        outbox: use_outbox(),
        secret: RwSignal::new(None),
    };
    let content = move |data: Signal<Integrations>| {
        view! {
            <Secret label="New secret" text=page.secret />
            <Receivers page data />
            <Plugins page data />
        }
    };
    view! {
        <SettingsFrame title="Integrations">
            <Loaded query children=content />
            <Outbox query=page.outbox />
        </SettingsFrame>
    }
}
