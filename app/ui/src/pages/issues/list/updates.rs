//! Follows the socket. It asks only about the tasks that were named, and only if the answer can differ.

use std::collections::{HashSet, VecDeque};

use foldback_api::check_tasks;
use foldback_model::task_list::{CheckTasks, MAX_CHECKED, TaskOrder};
use foldback_model::{Action, IssueId};
use leptos::prelude::*;

use super::state::TaskList;
use crate::data::{Change, Records, Refresher, on_change, use_refresher};

#[derive(Default)]
pub struct Updates {
    /// The tick at which the rows' last whole load began.
    pub loaded_at: u64,
    /// The tasks to ask about.
    due: HashSet<IssueId>,
    /// Whether more than a comment happened to any of them.
    edited: bool,
    /// The latest changes with their ticks, because a load that began earlier may not have them.
    recent: VecDeque<(u64, Change)>,
    refresher: Option<Refresher>,
}

pub fn keep_current(list: TaskList) {
    let refresher = use_refresher(move || async move { _ = list.check().await });
    list.updates.write_value().refresher = Some(refresher);
    on_change(move |change| {
        if list.updates.is_disposed() || !is_about_tasks(change) {
            return;
        }
        let tick = list.memory().tick();
        list.updates.update_value(|updates| {
            if updates.recent.len() == MAX_CHECKED {
                updates.recent.pop_front();
            }
            updates.recent.push_back((tick, change.clone()));
        });
        list.consider(change);
    });
}

/// After a change of access, or a break in the connection, the query loads everything again by itself.
fn is_about_tasks(change: &Change) -> bool {
    let is_edit = change.changes_task_row() && !change.may_change_access();
    is_edit || touches_task(change) || matches!(change, Change::Lost(_))
}

/// These change when a task was last updated, and the words that find it.
fn touches_task(change: &Change) -> bool {
    use Action::*;
    matches!(
        change.action(),
        Some(CommentAdded | CommentDeleted | DocumentCreated | DocumentUpdated | DocumentDeleted)
    )
}

impl TaskList {
    pub fn check_changes_since(self, tick: u64) {
        let recent = self.updates.with_value(|updates| updates.recent.clone());
        for (_, change) in recent.iter().filter(|(at, _)| *at > tick) {
            self.consider(change);
        }
    }

    /// For rows that come onto the screen. Asking about one also has it watched again.
    pub fn check_if_unwatched(self, mut ids: Vec<IssueId>) {
        ids.retain(|id| self.listing.read_untracked().may_be_unwatched(*id));
        if !ids.is_empty() {
            self.ask_about(ids, false);
        }
    }

    fn consider(self, change: &Change) {
        if let Change::Lost(ids) = change {
            return self.lose(&Vec::from_iter(ids.iter().copied().map(IssueId::from)));
        }
        let Some(id) = change.task_id() else {
            return;
        };
        let listing = self.listing.read_untracked();
        let mut ids = vec![id];
        if change.changes_task_row() {
            ids.extend(listing.rows_naming(&[id]));
            self.ask_about(ids, true);
        } else if listing.depends_on_comments {
            self.ask_about(ids, true);
        } else if listing.order == TaskOrder::Updated || listing.entries.contains_key(&id) {
            self.ask_about(ids, false);
        }
    }

    fn lose(self, lost: &[IssueId]) {
        self.selected.write().retain(|id| !lost.contains(id));
        let listing = self.listing.read_untracked();
        let rows = Vec::from_iter(lost.iter().filter_map(|id| listing.entries.get(id)));
        let mut affected = listing.rows_naming(lost);
        if rows.is_empty() && affected.is_empty() {
            return;
        }
        // A parent's progress no longer counts them.
        let parents = rows.iter().filter_map(|row| row.context.parent.as_ref());
        affected.extend(parents.map(|parent| parent.id));
        drop(listing);

        self.listing.write().forget(lost);
        self.ask_about(affected, true);
    }

    fn ask_about(self, ids: Vec<IssueId>, edited: bool) {
        let refresher = self.updates.try_update_value(|updates| {
            updates.due.extend(ids);
            updates.edited |= edited;
            updates.refresher
        });
        if let Some(refresher) = refresher.flatten() {
            refresher.soon();
        }
    }

    /// Ends early, with None, if there is nothing to do or the list has gone.
    async fn check(self) -> Option<()> {
        let (ids, edited) = self.take_due()?;
        let began = self.memory().tick();
        let request = self.listing.read_untracked().request();
        let input = CheckTasks {
            company_id: self.store.company_id(),
            filter: request.filter.clone(),
            ids: ids.clone(),
            edited,
        };
        let reply = check_tasks(input)
            .await
            .inspect_err(|error| self.store.notice(error));

        let is_overtaken = self
            .updates
            .try_with_value(|updates| updates.loaded_at > began)?;
        if is_overtaken || self.listing.read_untracked().request() != request {
            return None;
        }
        match reply {
            Ok(checked) => {
                let mut records = Records::default();
                self.listing.update(|listing| {
                    listing.revise(&ids, checked.rows, &mut records);
                    if let Some(counts) = checked.counts {
                        listing.counts = counts;
                    }
                });
                self.watch(records);
            }
            Err(error) if error.status() >= 500 || error.status() == 429 => {
                let mut updates = self.updates.write_value();
                updates.due.extend(ids);
                updates.edited |= edited;
                updates.refresher?.retry_later();
            }
            // The view is gone or the session has ended, which the query shows.
            Err(_) => {}
        }
        Some(())
    }

    fn take_due(self) -> Option<(Vec<IssueId>, bool)> {
        let mut updates = self.updates.try_write_value()?;
        let has_loaded = updates.loaded_at > 0;
        let edited = std::mem::take(&mut updates.edited);
        let mut ids = Vec::from_iter(updates.due.drain());
        if !has_loaded || (ids.is_empty() && !edited) {
            return None;
        }
        let rest = ids.split_off(ids.len().min(MAX_CHECKED));
        drop(updates);
        if !rest.is_empty() {
            self.ask_about(rest, edited);
        }
        Some((ids, edited))
    }
}
