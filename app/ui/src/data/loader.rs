//! Decides when a query loads, and which reply it shows.

use std::any::Any;
use std::sync::Arc;

use foldback_model::overview::{DirectoryEntry, Shell};
use foldback_model::{ApiError, ApiResult};
use futures::FutureExt;
use futures::future::BoxFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::any_data::{AnyData, AnySignal, Decode, Payload};
use super::first_load::RpcCodec;
use super::loaded::InsideLoaded;
use super::scope::Scope;
use super::{Change, Records, Refresher, on_change, server_resource, use_refresher};
use crate::dom;
use crate::store::{AppStore, Hold, Session, use_store};

/// The data, with the names in it that the store lacked.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reply {
    data: Payload,
    names: Vec<DirectoryEntry>,
}

#[derive(Clone)]
pub(super) enum State {
    Loading,
    /// Later loads set this signal, so the view stays.
    Ready(AnySignal),
    Failed(ApiError),
}

/// One load, for the key as it was when this was made.
pub(super) type Load =
    Box<dyn FnOnce(Arc<Shell>) -> BoxFuture<'static, ApiResult<Arc<dyn AnyData>>> + Send>;
pub(super) type Patch = Arc<dyn Fn(&mut dyn Any) + Send + Sync>;
type Rule = Box<dyn Fn(&Change, &dyn Any) -> bool + Send + Sync>;
type Fetch = Arc<dyn Fn() -> BoxFuture<'static, ApiResult<Reply>> + Send + Sync>;

struct Inner {
    fetch: Fetch,
    rules: Vec<Rule>,
    /// As the server gave it.
    confirmed: Option<Arc<dyn AnyData>>,
    /// Shown on top of it until the server answers.
    patches: Vec<Patch>,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    /// Only the latest load counts, so that a slow reply cannot replace a newer one.
    latest_load: u64,
    /// Whether what is shown must go even if the next load fails: it is for another key, or partly lost.
    is_void: bool,
    watched: Vec<Uuid>,
    /// Lost since the last reply.
    lost: Vec<Uuid>,
    /// What came during a load. Only its reply can tell whether they matter.
    missed: Vec<Change>,
    refresher: Option<Refresher>,
}

#[derive(Clone, Copy)]
pub(super) struct Loader {
    pub state: RwSignal<State>,
    /// Only for a query that the server renders.
    pub first_load: Option<Resource<ApiResult<Reply>, RpcCodec>>,
    loading: RwSignal<bool>,
    inner: StoredValue<Inner>,
    decode: Decode,
    store: AppStore,
    hold: Hold,
}

async fn fetch_reply(scope: Scope, load: Load) -> ApiResult<Reply> {
    let shell = scope.shell().await?;
    let data = load(shell.clone()).await?;
    let names = scope.missing_names(&shell, data.records().people).await?;
    let data = Payload::Loaded(data);
    Ok(Reply { data, names })
}

impl Loader {
    pub fn new(
        next_load: Box<dyn Fn() -> Load + Send + Sync>,
        track_key: Box<dyn Fn() + Send + Sync>,
        decode: Decode,
    ) -> Self {
        let scope = Scope::here();
        let fetch: Fetch = Arc::new(move || fetch_reply(scope.clone(), next_load()).boxed());
        let store = use_store();
        let is_rendered_by_server =
            !untrack(|| store.hydrated()) && use_context::<InsideLoaded>().is_none();
        let first_fetch = fetch.clone();
        let inner = Inner {
            fetch,
            rules: Vec::new(),
            confirmed: None,
            patches: Vec::new(),
            progress: Progress::default(),
        };
        let loader = Self {
            state: RwSignal::new(State::Loading),
            first_load: is_rendered_by_server.then(|| server_resource(move || first_fetch())),
            loading: RwSignal::new(false),
            inner: StoredValue::new(inner),
            decode,
            store,
            hold: store.hold(),
        };

        let refresher = use_refresher(move || loader.refresh());
        loader.inner.write_value().progress.refresher = Some(refresher);
        on_change(move |change| loader.consider(change));
        Effect::new(move |ran_before: Option<()>| {
            track_key();
            if ran_before.is_some() || loader.first_load.is_none() {
                loader.replace();
            }
        });
        loader
    }

    pub fn add_rule(self, rule: Rule) {
        self.inner.write_value().rules.push(rule);
    }

    pub async fn refresh(self) {
        let Some((number, fetch)) = self.begin_load() else {
            return;
        };
        let reply = fetch().await;
        let is_latest = self
            .inner
            .try_with_value(|inner| inner.progress.latest_load == number);
        if is_latest == Some(true) {
            self.loading.set(false);
            self.settle(reply);
        }
    }

    pub fn refresh_soon(self) {
        if let Some(refresher) = self.refresher() {
            refresher.soon();
        }
    }

    pub fn show_patch(self, patch: Patch) {
        self.inner
            .try_update_value(|inner| inner.patches.push(patch));
        self.publish();
    }

    pub fn end_patch(self, patch: &Patch, was_saved: bool) {
        self.inner.try_update_value(|inner| {
            inner.patches.retain(|other| !Arc::ptr_eq(other, patch));
            if was_saved && let Some(confirmed) = &mut inner.confirmed {
                let mut data = confirmed.copy();
                patch(&mut *data);
                *confirmed = data.into();
            }
        });
        self.publish();
        // This also overtakes any load that began before the save.
        spawn_local(self.refresh());
    }

    fn refresher(self) -> Option<Refresher> {
        self.inner
            .try_with_value(|inner| inner.progress.refresher)?
    }

    /// Loads at once, even in a hidden tab, because what is shown may no longer be.
    fn replace(self) {
        self.inner
            .try_update_value(|inner| inner.progress.is_void = true);
        spawn_local(self.refresh());
    }

    fn begin_load(self) -> Option<(u64, Fetch)> {
        let mut inner = self.inner.try_write_value()?;
        inner.progress.latest_load += 1;
        inner.progress.missed.clear();
        self.loading.set(true);
        Some((inner.progress.latest_load, inner.fetch.clone()))
    }

    pub fn settle(self, reply: ApiResult<Reply>) {
        let opened = reply.and_then(|reply| Ok((reply.data.open(self.decode)?, reply.names)));
        match opened {
            Ok((data, names)) => self.accept(data, names),
            Err(error) => self.fail(error),
        }
        let missed = std::mem::take(&mut self.inner.write_value().progress.missed);
        for change in missed {
            self.consider(&change);
        }
    }

    fn accept(self, data: Arc<dyn AnyData>, names: Vec<DirectoryEntry>) {
        let mut records = data.records();
        let is_elsewhere = records
            .company_id
            .is_some_and(|id| id != self.store.company_id());
        if is_elsewhere
            && untrack(|| self.store.hydrated() && self.store.session() == Session::Active)
        {
            // A link led into another of your companies. The server renders that company's shell.
            return dom::reload();
        }

        let mut inner = self.inner.write_value();
        let progress = &mut inner.progress;
        // Watching what has just been reported lost would only bring that report again, without end.
        let lost = std::mem::take(&mut progress.lost);
        records.watched.retain(|id| !lost.contains(id));
        progress.watched.clone_from(&records.watched);
        progress.is_void = false;
        inner.confirmed = Some(data);
        drop(inner);

        self.store.learn_names(names);
        self.hold.show(records);
        self.publish();
    }

    fn fail(self, error: ApiError) {
        self.store.notice(&error);
        let mut inner = self.inner.write_value();
        let may_pass = error.status() >= 500 || error.status() == 429;
        if may_pass && inner.confirmed.is_some() && !inner.progress.is_void {
            // What is on the page, and what is being typed into it, is worth more than a message.
            inner
                .progress
                .refresher
                .inspect(|refresher| refresher.retry_later());
            return;
        }
        inner.confirmed = None;
        inner.progress.watched.clear();
        inner.progress.lost.clear();
        drop(inner);

        self.hold.show(Records::default());
        let is_shown =
            matches!(&*self.state.read_untracked(), State::Failed(shown) if *shown == error);
        if !is_shown {
            self.state.set(State::Failed(error));
        }
    }

    fn publish(self) {
        let patched = self.inner.try_with_value(|inner| {
            let mut data = inner.confirmed.as_ref()?.copy();
            inner.patches.iter().for_each(|patch| patch(&mut *data));
            Some(data)
        });
        let Some(data) = patched.flatten() else {
            return;
        };
        match self.state.get_untracked() {
            State::Ready(shown) => data.put_into(&shown),
            State::Loading | State::Failed(_) => self.state.set(State::Ready(data.into_signal())),
        }
    }

    fn consider(self, change: &Change) {
        let Some(mut inner) = self.inner.try_write_value() else {
            return;
        };
        if let Change::Lost(ids) = change
            && inner.progress.watched.iter().any(|id| ids.contains(id))
        {
            inner.progress.lost.extend(ids);
            drop(inner);
            return self.replace();
        }
        if self.loading.get_untracked() {
            return inner.progress.missed.push(change.clone());
        }
        let is_stale = inner.is_affected_by(change);
        drop(inner);
        if is_stale {
            self.refresh_soon();
        }
    }
}

impl Inner {
    fn is_affected_by(&self, change: &Change) -> bool {
        if matches!(change, Change::Unknown) || change.may_change_access() {
            return true;
        }
        let Some(data) = &self.confirmed else {
            // A task that was not found may have been assigned to you.
            return change.changes_task_row();
        };
        let shows_record = change
            .changed_record()
            .is_some_and(|id| self.progress.watched.contains(&id));
        shows_record || self.rules.iter().any(|rule| rule(change, &**data))
    }
}
