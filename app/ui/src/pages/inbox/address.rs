//! What the address says: the tab, the chosen item, and how long the two lists are.

use foldback_model::notifications::Notification;
use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use leptos_router::params::ParamsMap;
use serde::{Deserialize, Serialize};

use crate::address::{link_with, use_parameter};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Folder {
    Inbox,
    Unread,
    Snoozed,
    Archived,
}

impl Folder {
    pub const ALL: [Self; 4] = [Self::Inbox, Self::Unread, Self::Snoozed, Self::Archived];

    pub fn label(self) -> &'static str {
        match self {
            Self::Inbox => "All",
            Self::Unread => "Unread",
            Self::Snoozed => "Snoozed",
            Self::Archived => "Archived",
        }
    }

    pub fn href(self) -> &'static str {
        match self {
            Self::Inbox => "inbox",
            Self::Unread => "inbox?tab=unread",
            Self::Snoozed => "inbox?tab=snoozed",
            Self::Archived => "inbox?tab=archived",
        }
    }

    fn named(name: &str) -> Self {
        match name {
            "unread" => Self::Unread,
            "snoozed" => Self::Snoozed,
            "archived" => Self::Archived,
            _ => Self::Inbox,
        }
    }

    pub fn holds(self, item: &Notification) -> bool {
        let is_snoozed = item.snoozed_until.is_some();
        match self {
            Self::Inbox => !item.archived && !is_snoozed,
            Self::Unread => Self::Inbox.holds(item) && !item.read,
            Self::Snoozed => is_snoozed,
            Self::Archived => item.archived,
        }
    }
}

/// How many rows of a list are shown. It grows on request, up to what one reply may hold.
#[derive(Clone, Copy, PartialEq)]
pub struct Length {
    pub parameter: &'static str,
    pub rows: i32,
}

impl Length {
    pub const MAX: i32 = 1000;
    const STEP: i32 = 50;

    fn of(query: &ParamsMap, parameter: &'static str, at_first: i32) -> Self {
        let asked = query.get_str(parameter).and_then(|text| text.parse().ok());
        let rows = asked.unwrap_or(at_first).clamp(at_first, Self::MAX);
        Self { parameter, rows }
    }

    /// The parameter's next value. None at the limit.
    pub fn longer(self) -> Option<String> {
        let rows = Self::MAX.min(self.rows + Self::STEP);
        (rows > self.rows).then(|| rows.to_string())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Listing {
    pub folder: Folder,
    pub waiting: Length,
    pub notifications: Length,
}

#[derive(Clone, Copy)]
pub struct Address {
    pub listing: Memo<Listing>,
    /// The key of the chosen item, or empty.
    pub item: Memo<String>,
    query: Memo<ParamsMap>,
}

pub fn use_address() -> Address {
    let query = use_query_map();
    let listing = Memo::new(move |_| {
        let query = query.read();
        Listing {
            folder: Folder::named(query.get_str("tab").unwrap_or_default()),
            // Few, so that they do not push the notifications out of sight.
            waiting: Length::of(&query, "waiting", 10),
            notifications: Length::of(&query, "rows", Length::STEP),
        }
    });
    Address {
        listing,
        item: use_parameter("item"),
        query,
    }
}

impl Address {
    pub fn link(self, name: &'static str, value: &str) -> String {
        link_with(&self.query.read(), name, value)
    }
}
