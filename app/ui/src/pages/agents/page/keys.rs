//! The keys with which an agent calls the API from elsewhere.

use foldback_api::{create_agent_key, revoke_agent_key};
use foldback_model::agents::{AgentKey, CreateAgentKey, RevokeAgentKey};
use foldback_model::{KeyId, Subject};
use leptos::prelude::*;

use super::Page;
use crate::components::keys::{KeyRow, KeyRows, Secret, explain_lost_secret};
use crate::components::{ActionButton, Field, Form, FormError, Section, TextInput};
use crate::data::{part, use_save};
use crate::overlays::use_overlays;
use crate::store::{AppStore, use_store};

#[component]
pub(super) fn Keys(page: Page) -> impl IntoView {
    let store = use_store();
    let overlays = use_overlays();
    let name = Field::new("Key name");
    let token = RwSignal::new(None::<String>);
    let create = use_save(move |idempotency_key| {
        let key_name = name.optional();
        async move {
            let request = CreateAgentKey {
                id: page.id.into(),
                company_id: None,
                name: key_name?,
                scope: None,
                idempotency_key,
            };
            let key = create_agent_key(request)
                .await
                .map_err(explain_lost_secret)?;
            token.try_set(Some(key.token));
            name.clear();
            page.query.refresh().await;
            Ok(())
        }
    });
    let revoke = Callback::new(move |key_id: KeyId| {
        let request = RevokeAgentKey {
            id: page.id.into(),
            company_id: None,
            key_id,
        };
        overlays.spawn(async move {
            revoke_agent_key(request).await?;
            token.try_set(None);
            page.query.refresh().await;
            Ok(())
        });
    });
    let keys = part(page.data, |data| data.keys.clone());
    let rows =
        Signal::derive(move || Vec::from_iter(keys.get().into_iter().map(|key| row(store, key))));
    view! {
        <Section
            title="Keys"
            hint="With a key that you make, the agent acts for you: it reads only what you both can."
        >
            <Show when=move || page.may_edit.get()>
                <Form save=create class="flex flex-wrap items-end gap-2">
                    <div class="min-w-0 flex-1">
                        <TextInput field=name optional=true placeholder="Where it will run" />
                    </div>
                    <ActionButton action=create class="md:h-8">
                        "Create key"
                    </ActionButton>
                    <FormError save=create />
                </Form>
            </Show>
            <Secret label="New key" text=token />
            <KeyRows keys=rows revoke />
        </Section>
    }
}

fn row(store: AppStore, key: AgentKey) -> KeyRow {
    let maker = Subject::User(key.responsible_user_id);
    KeyRow {
        id: key.id,
        name: key.name,
        note: Some(format!("Acts for {}", store.name(&maker))),
        expires_at: None,
        last_used_at: key.last_used_at,
        revoked: key.revoked_at.is_some(),
        may_revoke: store.is_admin() || maker == store.me(),
    }
}
