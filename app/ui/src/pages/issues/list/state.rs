//! One list on the screen: its rows, and what the reader has done to it.

use std::collections::HashSet;

use foldback_model::issues::Issue;
use foldback_model::task_list::{GroupKey, RowContext, TaskFilter, TaskOrder};
use foldback_model::{ApiResult, IssueId, Limit};
use leptos::prelude::*;

use super::address::ListAddress;
use super::arranging::{Arranged, arrange};
use super::focus::Focus;
use super::listing::{Extent, Listing};
use super::loading::{Snapshot, load_page};
use super::place::{Memory, Place};
use super::updates::{Updates, keep_current};
use crate::data::Records;
use crate::overlays::{Overlays, use_overlays};
use crate::shell::use_kept;
use crate::store::{AppStore, Hold, use_store};

const PAGE_ROWS: i32 = 100;

#[derive(Clone, Copy)]
pub struct TaskList {
    pub store: AppStore,
    pub address: ListAddress,
    pub listing: RwSignal<Listing>,
    pub arranged: Memo<Arranged>,
    pub folded: RwSignal<HashSet<GroupKey>>,
    /// A task stays selected when an edit takes it out of the list.
    pub selected: RwSignal<Vec<IssueId>>,
    pub focus: StoredValue<Option<Focus>>,
    pub updates: StoredValue<Updates>,
    /// The groups whose next page is on its way.
    loading: StoredValue<HashSet<GroupKey>>,
    /// The groups whose next page has failed, and now waits for a press.
    pub stalled: RwSignal<HashSet<GroupKey>>,
    memory: StoredValue<Memory>,
    overlays: Overlays,
    hold: Hold,
}

impl TaskList {
    pub fn new(address: ListAddress) -> Self {
        let store = use_store();
        let listing = RwSignal::new(Listing::new(TaskFilter::default(), TaskOrder::Priority));
        let folded = RwSignal::new(HashSet::new());
        let list = Self {
            store,
            address,
            listing,
            arranged: Memo::new(move |_| arrange(store, &listing.read(), &folded.read())),
            folded,
            selected: RwSignal::new(Vec::new()),
            focus: StoredValue::new(None),
            updates: StoredValue::default(),
            loading: StoredValue::default(),
            stalled: RwSignal::default(),
            memory: StoredValue::new(use_kept(Memory::default)),
            overlays: use_overlays(),
            hold: store.hold(),
        };
        keep_current(list);
        list
    }

    pub fn memory(self) -> Memory {
        self.memory.get_value()
    }

    pub fn at_place<T>(self, visit: impl FnOnce(&mut Place) -> T) -> T {
        let request = self.listing.read_untracked().request();
        self.memory().at(&request, visit)
    }

    /// Replaces all rows.
    pub fn accept(self, snapshot: Snapshot) {
        let request = snapshot.request;
        let list = snapshot.list;
        let is_another_list = self.listing.read_untracked().request() != request;
        let mut listing = Listing::new(request.filter, request.order);
        let mut queries = list.view.iter().flat_map(|view| &view.queries);
        if queries.any(|query| query.q.is_some() || query.updated_since.is_some()) {
            listing.depends_on_comments = true;
        }
        listing.counts = list.counts;
        let mut records = Records::default();
        listing.add_groups(list.groups, &mut records);
        self.listing.set(listing);

        if is_another_list {
            self.selected.set(Vec::new());
        }
        self.folded.set(self.at_place(|place| place.folded.clone()));
        self.stalled.write().clear();
        self.watch(records);
        self.updates.write_value().loaded_at = snapshot.began;
        self.check_changes_since(snapshot.began);
    }

    /// Gives the store the new tasks in `records`, and watches all that the list shows.
    pub fn watch(self, mut records: Records) {
        let selected = self.selected.get_untracked();
        records.watched = self.listing.read_untracked().records_to_watch();
        records
            .watched
            .extend(selected.into_iter().map(IssueId::uuid));
        self.hold.show(records);
    }

    /// What a row draws. Each keeps its last value for the moment that the row takes to leave.
    pub fn row(self, id: IssueId) -> Option<(Signal<Issue>, Signal<RowContext>)> {
        let task = self.store.follow(untrack(|| self.store.task(id))?);
        let context = Memo::new(move |last: Option<&RowContext>| {
            match self.listing.read().entries.get(&id) {
                Some(entry) => entry.context.clone(),
                None => last.cloned().unwrap_or_default(),
            }
        });
        Some((task, context.into()))
    }

    pub fn set_open(self, key: GroupKey, is_open: bool) {
        if is_open {
            self.folded.write().remove(&key);
        } else {
            self.folded.write().insert(key);
        }
        self.at_place(|place| place.folded = self.folded.get_untracked());
        if is_open && self.listing.read_untracked().extent(key) == Extent::Nothing {
            self.load_more(key);
        }
    }

    pub fn load_more(self, key: GroupKey) {
        if !self.loading.write_value().insert(key) {
            return;
        }
        self.stalled.write().remove(&key);
        let loading = self.next_page(key);
        self.overlays.spawn(async move {
            let outcome = loading.await;
            self.loading.try_update_value(|keys| keys.remove(&key));
            if outcome.is_err() {
                self.stalled.try_update(|keys| keys.insert(key));
            }
            outcome
        });
    }

    fn next_page(self, key: GroupKey) -> impl Future<Output = ApiResult<()>> + use<> {
        let began = self.memory().tick();
        let request = self.listing.read_untracked().request();
        let extent = self.listing.read_untracked().extent(key);
        async move {
            let after = match extent {
                Extent::Nothing => None,
                Extent::UpTo(end) => Some(end),
                Extent::Everything => return Ok(()),
            };
            let limit = Limit::clamped(PAGE_ROWS);
            let groups = load_page(self.store.company_id(), &request, key, after, limit).await?;

            let continues =
                |listing: &Listing| listing.request() == request && listing.extent(key) == extent;
            if self.listing.try_with_untracked(continues) != Some(true) {
                return Ok(());
            }
            let mut records = Records::default();
            self.listing.write().add_groups(groups, &mut records);
            self.watch(records);
            self.check_changes_since(began);
            self.at_place(|place| place.add_rows(key, PAGE_ROWS));
            Ok(())
        }
    }
}
