//! Fetches what is new whenever a run has written more.

use foldback_model::{ApiResult, RunId};
use leptos::prelude::*;

use crate::data::{Change, Refresher, on_change, use_refresher};
use crate::store::use_store;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    UpToDate,
    /// The server has more already.
    Behind,
}

/// `at_once` is for a run that may have written more since the page loaded it. If the run can no longer be read, the
/// page's own query finds that out.
pub(crate) fn follow<F>(id: RunId, at_once: bool, fetch: impl Fn() -> F + Send + Sync + 'static)
where
    F: Future<Output = ApiResult<Progress>> + 'static,
{
    let store = use_store();
    let itself = StoredValue::new(None::<Refresher>);
    let refresher = use_refresher(move || {
        let fetching = fetch();
        async move {
            let outcome = fetching.await;
            let Some(refresher) = itself.try_get_value().flatten() else {
                return;
            };
            match outcome {
                Ok(Progress::UpToDate) => {}
                Ok(Progress::Behind) => refresher.soon(),
                Err(error) if error.status() >= 500 || error.status() == 429 => {
                    refresher.retry_later();
                }
                Err(error) => store.notice(&error),
            }
        }
    });
    itself.set_value(Some(refresher));
    on_change(move |change| match change {
        Change::RunOutput(run_id) | Change::Run { run_id, .. } if *run_id == id => refresher.soon(),
        Change::Unknown => refresher.soon(),
        _ => {}
    });
    if at_once {
        Effect::new(move || refresher.soon());
    }
}
