//! What the parts of the inbox share, and how the choice moves.

use foldback_model::NotificationId;
use leptos::html::Section;
use leptos::prelude::*;

use super::address::{Address, Folder, Length};
use super::loading::{Contents, Entry};
use crate::address::{Navigator, use_navigator};
use crate::data::{Changes, Query, part, use_changes};
use crate::overlays::{Overlays, use_overlays};
use crate::store::{AppStore, use_store};

/// The list grows when the keyboard comes this near to its end.
const ROWS_AHEAD: usize = 5;

#[derive(Clone, Copy)]
pub struct Inbox {
    pub address: Address,
    pub query: Query<Contents>,
    pub contents: Signal<Contents>,
    /// The entries that are listed, in their order.
    pub rows: Signal<Vec<Entry>>,
    pub chosen: Signal<Option<Entry>>,
    /// The item for which the dialog asks a time.
    pub snoozing: RwSignal<Option<NotificationId>>,
    pub list_pane: NodeRef<Section>,
    pub item_pane: NodeRef<Section>,
    pub store: AppStore,
    pub overlays: Overlays,
    pub navigator: Navigator,
    pub changes: Changes,
    /// Where the chosen row was last listed, so that the keyboard goes on from there once it has gone.
    last_place: Memo<Option<usize>>,
}

impl Inbox {
    pub fn new(address: Address, query: Query<Contents>, contents: Signal<Contents>) -> Self {
        let rows = part(contents, move |contents| {
            let chosen = address.item.read();
            let entries = contents.entries.iter();
            let listed = entries.filter(|entry| is_listed(entry, contents.folder, &chosen));
            Vec::from_iter(listed.cloned())
        });
        let chosen = part(contents, move |contents| {
            contents.find(&address.item.read()).cloned()
        });
        let last_place = Memo::new(move |last: Option<&Option<usize>>| {
            let key = address.item.get();
            if key.is_empty() {
                return None;
            }
            place_of(&rows.read(), &key).or(last.copied().flatten())
        });
        Effect::new(move || last_place.with(|_| ()));
        Self {
            address,
            query,
            contents,
            rows,
            chosen,
            snoozing: RwSignal::new(None),
            list_pane: NodeRef::new(),
            item_pane: NodeRef::new(),
            store: use_store(),
            overlays: use_overlays(),
            navigator: use_navigator(),
            changes: use_changes(),
            last_place,
        }
    }

    /// An empty key chooses nothing. Back leaves the inbox, however many items were looked at.
    pub fn choose(self, key: &str) {
        self.navigator.replace_parameters(&[("item", key)]);
    }

    /// Chooses the next row, or the one before.
    pub fn step(self, forward: bool) -> Option<()> {
        let rows = self.rows.get_untracked();
        let here = place_of(&rows, &self.address.item.read_untracked());
        let next = match (here, self.last_place.get_untracked()) {
            (None, None) => 0,
            (Some(here), _) if forward => here + 1,
            (None, Some(gap)) if forward => gap.min(rows.len().checked_sub(1)?),
            (Some(place), _) | (None, Some(place)) => place.checked_sub(1)?,
        };
        let key = rows.get(next)?.key();
        let length = self.address.listing.get_untracked().notifications;
        let grown = self.longer(length, rows.len() - next);
        match grown {
            Some(grown) => {
                let changes = [("item", key.as_str()), (length.parameter, &grown)];
                self.navigator.replace_parameters(&changes);
            }
            None => self.choose(&key),
        }
        Some(())
    }

    /// None while enough rows are left, or more are on their way.
    fn longer(self, length: Length, rows_left: usize) -> Option<String> {
        let contents = self.contents.read_untracked();
        let loaded = contents.entries.iter().filter_map(Entry::notification);
        let is_full = contents.has_more && loaded.count() >= length.rows as usize;
        if !is_full || rows_left > ROWS_AHEAD {
            return None;
        }
        length.longer()
    }

    /// For when the chosen row is about to leave. A narrow screen returns to the list.
    pub fn choose_neighbour(self) {
        let rows = self.rows.get_untracked();
        let Some(here) = place_of(&rows, &self.address.item.read_untracked()) else {
            return;
        };
        let before = here.checked_sub(1).and_then(|place| rows.get(place));
        match rows.get(here + 1).or(before) {
            Some(neighbour) if self.shows_list() => self.choose(&neighbour.key()),
            _ => self.choose(""),
        }
    }

    /// A narrow screen hides the list while an item is chosen.
    pub fn shows_list(self) -> bool {
        let list = self.list_pane.try_get_untracked().flatten();
        list.is_some_and(|list| list.offset_width() > 0)
    }
}

fn is_listed(entry: &Entry, folder: Folder, chosen: &str) -> bool {
    let Some(item) = entry.notification() else {
        return folder == Folder::Inbox;
    };
    // Opening an unread item reads it, and it must not leave from under the reader.
    if folder == Folder::Unread && entry.key() == chosen {
        return Folder::Inbox.holds(item);
    }
    folder.holds(item)
}

fn place_of(rows: &[Entry], key: &str) -> Option<usize> {
    rows.iter().position(|row| row.key() == key)
}
