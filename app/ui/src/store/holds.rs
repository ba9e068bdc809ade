//! Which records are on the screen. The socket watches those, and the store drops all other tasks.

use std::collections::HashSet;

use foldback_model::live::MAX_WATCHED;
use foldback_model::overview::Shell;
use leptos::prelude::*;
use uuid::Uuid;

use super::{AppStore, StateStoreFields};
use crate::data::Records;

pub(super) struct Held {
    number: u64,
    ids: Vec<Uuid>,
}

/// One part of the screen's claim on records. Each query has one. It ends with the component that made it.
#[derive(Clone, Copy)]
pub struct Hold {
    store: AppStore,
    number: u64,
}

impl AppStore {
    pub fn hold(self) -> Hold {
        let number = self.next_number();
        self.state.holds().write_untracked().push(Held {
            number,
            ids: Vec::new(),
        });
        on_cleanup(move || {
            if let Some(mut holds) = self.state.holds().try_write() {
                holds.retain(|held| held.number != number);
            }
        });
        Hold {
            store: self,
            number,
        }
    }

    /// The latest holds come first, in case there are more records than a socket may watch.
    pub fn watched(self) -> Vec<Uuid> {
        let holds = self.state.holds().read();
        let mut seen = HashSet::new();
        let ids = holds.iter().rev().flat_map(|held| &held.ids);
        ids.copied()
            .filter(|id| seen.insert(*id))
            .take(MAX_WATCHED)
            .collect()
    }

    /// Forgets records that can no longer be read.
    pub fn evict(self, lost: &[Uuid]) {
        let lost = HashSet::<&Uuid>::from_iter(lost);
        self.state
            .tasks()
            .write()
            .retain(|id, _| !lost.contains(&id.uuid()));
        self.state.people().write().retain(|subject, _| {
            let agent_id = subject.agent_id();
            agent_id.is_none_or(|id| !lost.contains(&id.uuid()))
        });
        let mut shell = Shell::clone(&self.state.shell().get_untracked());
        shell
            .projects
            .retain(|project| !lost.contains(&project.id.uuid()));
        shell.views.retain(|view| !lost.contains(&view.id.uuid()));
        if *self.state.shell().get_untracked() != shell {
            self.state.shell().set(shell.into());
        }
        for held in self.state.holds().write().iter_mut() {
            held.ids.retain(|id| !lost.contains(id));
        }
    }

    fn drop_unheld_tasks(self) {
        let mut held_ids = HashSet::new();
        for held in self.state.holds().read_untracked().iter() {
            held_ids.extend(held.ids.iter().copied());
        }
        self.state
            .tasks()
            .write_untracked()
            .retain(|id, _| held_ids.contains(&id.uuid()));
    }
}

impl Hold {
    /// Puts the records' tasks into the store, and watches the records in place of those that it held before.
    pub fn show(self, records: Records) {
        let state = self.store.state;
        for held in state.holds().write().iter_mut() {
            if held.number == self.number {
                held.ids.clone_from(&records.watched);
            }
        }
        self.store.put_tasks(records.tasks);
        self.store.drop_unheld_tasks();
    }
}
