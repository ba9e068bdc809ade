//! The form that changes a connection's name and prices.

use foldback_api::update_model_connection;
use foldback_model::Name;
use foldback_model::connections::{ModelConnection, UpdateConnection};
use leptos::prelude::*;

use super::Connections;
use super::form::{Checked, Footer, read};
use super::prices::{PriceEditor, TypedPrices};
use crate::components::{Field, Form, TextInput};
use crate::data::use_save;

#[component]
pub(super) fn EditForm(
    query: Connections,
    connection: Signal<ModelConnection>,
    close: Callback<()>,
) -> impl IntoView {
    let stored = connection.get_untracked();
    let name = Field::holding("Name", &stored.name);
    let typed = TypedPrices::holding(&stored.prices);
    let has_prices = !stored.subscription;
    let opened_with = StoredValue::new(stored);
    // It sends only what was edited, so as not to undo a colleague's change to the rest.
    let save = use_save(move |_| async move {
        let before = opened_with.get_value();
        let name: Name = read(name, "name")?;
        let prices = typed.prices()?;
        let update = UpdateConnection {
            id: before.id,
            name: (*name != *before.name).then_some(name),
            prices: (prices != before.prices).then_some(prices),
        };
        update_model_connection(update).await?;
        query.refresh().await;
        close.try_run(());
        Ok(())
    });
    let editor = has_prices.then(|| {
        view! {
            <Checked save path="prices">
                <PriceEditor typed save />
            </Checked>
        }
    });
    view! {
        <Form save>
            <Checked save path="name">
                <TextInput field=name autofocus=true />
            </Checked>
            {editor}
            <Footer save verb="Save" close />
        </Form>
    }
}
