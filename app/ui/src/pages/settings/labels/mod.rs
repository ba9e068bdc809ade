//! The company's labels.

mod edit;
mod row;

use foldback_api::{create_label, list_label_usage};
use foldback_model::companies::GetCompany;
use foldback_model::labels::{CreateLabel, LabelUsage};
use icondata_lu::LuTag;
use leptos::prelude::*;

use crate::components::{Empty, Field, Form, FormError, Rows, SubmitButton, TextInput};
use crate::data::{Entity, Loaded, Query, use_query, use_save};
use crate::shell::SettingsFrame;
use crate::store::use_store;
use row::LabelRow;

const HINT: &str =
    "Everyone in the company sees each label's name, but only the tasks that they can read.";

type Labels = Query<Vec<LabelUsage>>;

shows!(LabelUsage);

#[component]
pub fn LabelsPage() -> impl IntoView {
    let store = use_store();
    let query: Labels = use_query(
        || (),
        |shell, ()| {
            list_label_usage(GetCompany {
                company_id: shell.company.id,
            })
        },
    );
    let query = query.refresh_on(|change, _| {
        change.entity() == Some(Entity::Label) || change.changes_counts_by(&["labelIds"])
    });
    let content = move |labels: Signal<Vec<LabelUsage>>| {
        view! {
            <Show when=move || store.may_write()>
                <AddLabel query />
            </Show>
            <ul aria-label="Labels" class="rows">
                <Rows each=labels key=|usage| usage.label.id let:usage>
                    <LabelRow query usage />
                </Rows>
            </ul>
            <Show when=move || labels.read().is_empty()>
                <div class="card">
                    <Empty glyph=LuTag>"No labels yet. A label sorts tasks across projects."</Empty>
                </div>
            </Show>
        }
    };
    view! {
        <SettingsFrame title="Labels" hint=HINT>
            <Loaded query children=content />
        </SettingsFrame>
    }
}

#[component]
fn AddLabel(query: Labels) -> impl IntoView {
    let store = use_store();
    let name = Field::new("New label");
    let save = use_save(move |idempotency_key| {
        let typed = name.text.get_untracked();
        let request = name.parse().map(|name| CreateLabel {
            company_id: store.company_id(),
            name,
            color: None,
            idempotency_key,
        });
        async move {
            create_label(request?).await?;
            // On a slow link, the next name may be half typed by now.
            if name.text.try_get_untracked() == Some(typed) {
                name.clear();
            }
            query.refresh_soon();
            Ok(())
        }
    });
    view! {
        <Form save class="flex flex-wrap items-end gap-2">
            <div class="min-w-0 grow basis-40 md:max-w-72">
                <TextInput field=name placeholder="Customer request" />
            </div>
            <SubmitButton save>"Add label"</SubmitButton>
            <FormError save />
        </Form>
    }
}
