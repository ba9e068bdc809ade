//! The button that takes a row off a task.

use std::sync::Arc;

use foldback_model::ApiResult;
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use icondata_lu::LuX;
use leptos::prelude::*;

use crate::components::IconButton;
use crate::overlays::{Question, use_overlays};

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
pub fn RemoveButton(removal: Removal, label: String, question: Option<Question>) -> impl IntoView {
    let overlays = use_overlays();
    let press = move |_| {
        let question = question.clone();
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
            removed
        });
    };
    view! { <IconButton glyph=LuX label class="row-action -mr-1.5" on:click=press /> }
}
