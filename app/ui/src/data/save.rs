//! The action behind a form or a button. It runs once however often it is pressed, and can be retried safely.

use std::sync::Arc;

use foldback_model::{ApiError, ApiResult, IdempotencyKey};
use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use send_wrapper::SendWrapper;

use crate::dom;
use crate::overlays::use_overlays;
use crate::store::use_store;

type Work =
    Arc<dyn Fn(Option<IdempotencyKey>) -> LocalBoxFuture<'static, ApiResult<()>> + Send + Sync>;

#[derive(Clone, Copy)]
pub struct Save {
    action: Action<(), ApiResult<()>>,
}

/// For a form, which shows the error itself. `work` gets the idempotency key to send with anything that it creates.
///
/// The work goes on if its page closes, and reading a closed page's signal panics. So read signals before the first
/// `await`.
pub fn use_save<F>(work: impl Fn(Option<IdempotencyKey>) -> F + Send + Sync + 'static) -> Save
where
    F: Future<Output = ApiResult<()>> + 'static,
{
    Save::new(Arc::new(move |key| work(key).boxed_local()), false)
}

/// For a form whose text is kept as the draft `draft_key`. Its idempotency key is kept too, so that a retry is safe
/// even after a reload.
pub fn use_draft_save<F>(
    draft_key: &str,
    work: impl Fn(Option<IdempotencyKey>) -> F + Send + Sync + 'static,
) -> Save
where
    F: Future<Output = ApiResult<()>> + 'static,
{
    let store = use_store();
    let name = format!("{draft_key} attempt");
    use_save(move |new_key| {
        let name = name.clone();
        let key = store.draft(&name).unwrap_or(new_key);
        store.save_draft(&name, &key);
        let working = work(key);
        async move {
            let outcome = working.await;
            if !is_unclear(&outcome) {
                store.discard_draft(&name);
            }
            outcome
        }
    })
}

/// Without a clear answer it may have been saved, so a retry must carry the same key.
fn is_unclear(outcome: &ApiResult<()>) -> bool {
    outcome.as_ref().is_err_and(|error| error.status() >= 500)
}

/// The same as [`use_save`] for a lone button, whose failure is a message at the foot of the screen.
pub fn use_command<F>(work: impl Fn(Option<IdempotencyKey>) -> F + Send + Sync + 'static) -> Save
where
    F: Future<Output = ApiResult<()>> + 'static,
{
    Save::new(Arc::new(move |key| work(key).boxed_local()), true)
}

impl Save {
    fn new(work: Work, reports_failure: bool) -> Self {
        let store = use_store();
        let overlays = use_overlays();
        let unanswered_key = StoredValue::new(None::<IdempotencyKey>);
        let action = Action::new(move |(): &()| {
            let key = unanswered_key.get_value().or_else(new_key);
            let working = untrack(|| work(key.clone()));
            SendWrapper::new(async move {
                let outcome = working.await;
                let page_has_closed = unanswered_key.is_disposed();
                unanswered_key.try_set_value(if is_unclear(&outcome) { key } else { None });
                if let Err(error) = &outcome {
                    store.notice(error);
                    if reports_failure || page_has_closed {
                        overlays.report(error);
                    }
                }
                outcome
            })
        });
        Self { action }
    }

    pub fn run(self) {
        if !untrack(|| self.is_pending()) {
            self.action.value().set(None);
            self.action.dispatch(());
        }
    }

    pub fn is_pending(self) -> bool {
        self.action.pending().get()
    }

    pub fn error(self) -> Option<ApiError> {
        self.action.value().get()?.err()
    }
}

fn new_key() -> Option<IdempotencyKey> {
    dom::random_id().to_string().parse().ok()
}
