//! Data from the server that stays current.
//!
//! ```ignore
//! let status = use_parameter("status");
//! let runs = use_query(move || status.get(), |shell, status| load_runs(shell.company.id, status))
//!     .refresh_on(|change, _| matches!(change, Change::Run { .. }));
//! view! { <Loaded query=runs let:runs> … </Loaded> }
//! ```
//!
//! It loads again when its key changes, when a record that it shows changes or is lost, when access may have changed,
//! and when the socket reopens. `refresh_on` adds the changes that could bring it new records.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;

use foldback_model::overview::Shell;
use foldback_model::{ApiError, ApiResult};
use futures::FutureExt;
use leptos::prelude::*;

use super::Change;
use super::any_data::{AnyData, Data, decode, typed_signal};
use super::loader::{Load, Loader, Patch, State};

/// A [`Loader`] that knows the type of its data.
pub struct Query<T: Data> {
    pub(super) loader: Loader,
    data: PhantomData<T>,
}

impl<T: Data> Clone for Query<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Data> Copy for Query<T> {}

/// The server renders a query that a page makes at its top. One that is made inside a `Loaded` loads in the browser.
/// `load` runs after the page has drawn, and perhaps after it has closed. So it reads its arguments, and no signals.
pub fn use_query<K, T, F>(
    key: impl Fn() -> K + Send + Sync + 'static,
    load: impl Fn(Arc<Shell>, K) -> F + Send + Sync + 'static,
) -> Query<T>
where
    K: Clone + PartialEq + Send + Sync + 'static,
    T: Data,
    F: Future<Output = ApiResult<T>> + Send + 'static,
{
    let key = ArcMemo::new(move |_| key());
    let tracked_key = key.clone();
    let load = Arc::new(load);
    let next_load = move || -> Load {
        let key = key.get_untracked();
        let load = load.clone();
        Box::new(move |shell| load(shell, key).map(without_type::<T>).boxed())
    };
    let track_key = move || tracked_key.with(|_| ());
    Query {
        loader: Loader::new(Box::new(next_load), Box::new(track_key), decode::<T>),
        data: PhantomData,
    }
}

fn without_type<T: Data>(data: ApiResult<T>) -> ApiResult<Arc<dyn AnyData>> {
    Ok(Arc::new(data?))
}

impl<T: Data> Query<T> {
    pub fn refresh_on(self, rule: impl Fn(&Change, &T) -> bool + Send + Sync + 'static) -> Self {
        let rule = move |change: &Change, data: &dyn Any| {
            data.downcast_ref().is_some_and(|data| rule(change, data))
        };
        self.loader.add_rule(Box::new(rule));
        self
    }

    /// The data, if it has loaded, for what stands outside the query's `Loaded`.
    pub fn get(self) -> Option<T> {
        match self.loader.state.try_get()? {
            State::Ready(signal) => Some(typed_signal::<T>(&signal)?.get()),
            State::Loading | State::Failed(_) => None,
        }
    }

    pub fn error(self) -> Option<ApiError> {
        match self.loader.state.try_get()? {
            State::Failed(error) => Some(error),
            State::Loading | State::Ready(_) => None,
        }
    }

    /// Loads now, and is ready when the new data is on the page.
    pub fn refresh(self) -> impl Future<Output = ()> + use<T> {
        self.loader.refresh()
    }

    /// Loads after a short pause, together with whatever else is due by then.
    pub fn refresh_soon(self) {
        self.loader.refresh_soon();
    }

    /// Shows `patch` at once, and takes it back if `saving` fails. The patch may meet data that holds its result
    /// already, so it must do no harm when applied twice.
    pub async fn optimistic<R>(
        self,
        patch: impl Fn(&mut T) + Send + Sync + 'static,
        saving: impl Future<Output = ApiResult<R>>,
    ) -> ApiResult<R> {
        let patch: Patch = Arc::new(move |data: &mut dyn Any| {
            if let Some(data) = data.downcast_mut() {
                patch(data);
            }
        });
        self.loader.show_patch(patch.clone());
        let saved = saving.await;
        self.loader.end_patch(&patch, saved.is_ok());
        saved
    }
}
