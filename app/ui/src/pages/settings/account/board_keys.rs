//! The keys that act as you.

use chrono::Utc;
use foldback_api::{create_board_key, list_board_keys, revoke_board_key};
use foldback_model::accounts::{BoardKey, CreateBoardKey, ListBoardKeys, RevokeBoardKey};
use foldback_model::{KeyId, Patch};
use leptos::prelude::*;

use super::ONE_LINE_FORM;
use crate::components::keys::{KeyRow, KeyRows, Secret, explain_lost_secret};
use crate::components::{
    Field, Form, FormError, PageNumber, Pager, Section, Select, SubmitButton, TextInput,
    use_page_number,
};
use crate::data::{Loaded, Query, part, use_query, use_save};
use crate::overlays::{Item, use_overlays};

shows!(BoardKey);

/// A page of keys, and whether another follows.
type Keys = (Vec<BoardKey>, bool);

#[derive(Clone, Copy, PartialEq)]
enum Lifetime {
    NinetyDays,
    UntilRevoked,
}

#[component]
pub fn BoardKeys() -> impl IntoView {
    let overlays = use_overlays();
    let page = use_page_number();
    let query = use_query(
        move || page.get(),
        |_, page| async move {
            let request = ListBoardKeys {
                limit: page.limit(),
                offset: page.offset(),
                cursor: None,
            };
            Ok(PageNumber::cut(list_board_keys(request).await?))
        },
    );
    let secret = RwSignal::new(None);
    let newest_id = StoredValue::new(None);
    let revoke = Callback::new(move |key_id: KeyId| {
        let show_revoked = move |(keys, _): &mut Keys| {
            if let Some(key) = keys.iter_mut().find(|key| key.id == key_id) {
                key.revoked_at.get_or_insert_with(Utc::now);
            }
        };
        overlays.spawn(async move {
            query
                .optimistic(show_revoked, revoke_board_key(RevokeBoardKey { key_id }))
                .await?;
            if newest_id.try_get_value().flatten() == Some(key_id) {
                secret.try_set(None);
            }
            Ok(())
        });
    });
    let list = move |data: Signal<Keys>| {
        view! {
            <KeyRows keys=part(data, |(keys, _)| Vec::from_iter(keys.iter().map(row_of))) revoke />
            <Pager has_more=part(data, |(_, has_more)| *has_more) />
        }
    };
    view! {
        <Section
            title="Board keys"
            hint="A board key acts as you, in every company of yours. An agent's keys are on its page."
        >
            <div class="card p-4">
                <KeyForm query secret newest_id />
            </div>
            <Secret label="New key" text=secret />
            <Loaded query inline=true children=list />
        </Section>
    }
}

fn row_of(key: &BoardKey) -> KeyRow {
    KeyRow {
        id: key.id,
        name: key.name.clone(),
        note: None,
        expires_at: key.expires_at,
        last_used_at: key.last_used_at,
        revoked: key.revoked_at.is_some(),
        may_revoke: true,
    }
}

#[component]
fn KeyForm(
    query: Query<Keys>,
    secret: RwSignal<Option<String>>,
    newest_id: StoredValue<Option<KeyId>>,
) -> impl IntoView {
    let name = Field::new("Key name");
    let lifetime = RwSignal::new(Lifetime::NinetyDays);
    let lifetimes = vec![
        Item::new(Lifetime::NinetyDays, "90 days"),
        Item::new(Lifetime::UntilRevoked, "Until revoked"),
    ];
    let save = use_save(move |idempotency_key| async move {
        let expires_at = match lifetime.get_untracked() {
            Lifetime::NinetyDays => Patch::Keep,
            Lifetime::UntilRevoked => Patch::Clear,
        };
        let request = CreateBoardKey {
            name: name.optional()?,
            expires_at,
            idempotency_key,
        };
        let created = create_board_key(request).await.map_err(explain_lost_secret);
        query.refresh_soon();
        let created = created?;
        secret.try_set(Some(created.token));
        newest_id.try_set_value(Some(created.key.id));
        name.clear();
        Ok(())
    });
    view! {
        <Form save class=ONE_LINE_FORM>
            <TextInput field=name placeholder="What will use it" />
            <div class="w-36">
                <Select label="Lasts" value=lifetime options=lifetimes />
            </div>
            <SubmitButton save class="md:h-8">
                "Create key"
            </SubmitButton>
            <FormError save />
        </Form>
    }
}
