//! The button that takes a row off a task.

use std::sync::Arc;

use foldback_model::{ApiResult, BinEntryId};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use icondata_lu::LuX;
use leptos::prelude::*;

use crate::components::IconButton;
use crate::overlays::{Question, use_overlays};
use crate::pages::bin::offer_restore;

type Remove = Arc<dyn Fn() -> LocalBoxFuture<'static, ApiResult<()>> + Send + Sync>;

/// The removal of one row. The row hides at once, and comes back if the server refuses.
#[derive(Clone, Copy)]
pub struct Removal {
    remove: StoredValue<Remove>,
    is_hidden: RwSignal<bool>,
    on_change: Callback<()>,
}

impl Removal {
    pub fn new<F>(on_change: Callback<()>, remove: impl Fn() -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ApiResult<()>> + 'static,
    {
        Self {
            remove: StoredValue::new(Arc::new(move || remove().boxed_local())),
            is_hidden: RwSignal::new(false),
            on_change,
        }
    }

    pub fn hides_row(self) -> bool {
        self.is_hidden.get()
    }
}

#[component]
pub fn RemoveButton(
    removal: Removal,
    label: String,
    question: Option<Question>,
    /// For a row that goes to the bin: its entry there, and its name.
    #[prop(optional)]
    binned_as: Option<(BinEntryId, String)>,
) -> impl IntoView {
    let overlays = use_overlays();
    // A quick undo can come before the page has dropped the row.
    let show_again = Callback::new(move |()| removal.is_hidden.set(false));
    let press = move |_| {
        let question = question.clone();
        let binned_as = binned_as.clone();
        let remove = removal.remove.get_value();
        overlays.spawn(async move {
            if let Some(question) = question
                && !overlays.confirm(question).await
            {
                return Ok(());
            }
            removal.is_hidden.try_set(true);
            let removed = remove().await;
            removal.is_hidden.try_set(removed.is_ok());
            removal.on_change.try_run(());
            removed?;
            if let Some((id, name)) = binned_as {
                let text = format!("Deleted {name}.");
                offer_restore(overlays, text, vec![id], Some(show_again));
            }
            Ok(())
        });
    };
    view! { <IconButton glyph=LuX label class="row-action -mr-1.5" on:click=press /> }
}
